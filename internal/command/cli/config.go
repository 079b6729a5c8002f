package cli

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
	"go.yaml.in/yaml/v3"

	"github.com/dagym/dagym/workload"
)

// rivals are flags that say the same thing in two ways, so giving one overrides the other.
var rivals = map[string]string{"interval": "load", "load": "interval", "time": "steps", "steps": "time"}

// assignment is a flag's value, or for a flag such as --set, one key's.
type assignment struct {
	flag       *kong.Flag
	key, value string
}

// given holds what a stronger source has set: flags by name, and keys as "flag.key".
type given map[string]bool

func (g given) add(flag, key string, value any) {
	g[flag+"."+key], g[rivals[flag]+"."] = true, true
	if text, _ := value.(string); flag == "scenario" && !strings.EqualFold(text, string(workload.Stream)) {
		g["interval."], g["load."] = true, true
	}
}

// withConfig adds to a command line the flags that its config files give and it does not.
// Of several files, the later wins.
func withConfig(parser *kong.Kong, args []string) ([]string, error) {
	line, err := kong.Trace(parser, args)
	if err != nil || line.Error != nil {
		// Parsing the same arguments tells the fault.
		return args, err
	}
	paths, taken := flagsOnLine(line)
	var added []string
	for _, path := range slices.Backward(paths) {
		assignments, err := readConfig(path, line)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		assignments = slices.DeleteFunc(assignments, func(a assignment) bool { return taken[a.flag.Name+"."+a.key] })
		for _, a := range assignments {
			taken.add(a.flag.Name, a.key, a.value)
			added = append(added, "--"+a.flag.Name+"="+a.value)
		}
	}
	end := slices.Index(args, "--")
	if end < 0 {
		end = len(args)
	}
	return slices.Concat(args[:end], added, args[end:]), nil
}

func flagsOnLine(line *kong.Context) (configs []string, taken given) {
	taken = given{}
	for _, step := range line.Path {
		if step.Flag == nil {
			continue
		}
		switch value := line.FlagValue(step.Flag).(type) {
		case configPaths:
			configs = value
		case map[string]string:
			for key := range value {
				taken.add(step.Flag.Name, key, nil)
			}
		default:
			taken.add(step.Flag.Name, "", value)
		}
	}
	return configs, taken
}

func readConfig(path string, line *kong.Context) ([]assignment, error) {
	root, err := readYAML(path)
	if err != nil || root == nil {
		return nil, err
	}
	var sections []string
	for _, command := range line.Model.Children {
		sections = append(sections, command.Name)
	}
	flags := slices.DeleteFunc(line.Flags(), func(flag *kong.Flag) bool {
		return slices.Contains([]string{"help", "version", "config"}, flag.Name)
	})
	reader := configReader{flags: flags, lines: map[string]int{}}
	if line.Selected() != nil {
		reader.command = line.Selected().Name
	}
	err = reader.readFlags(root, sections)
	return reader.assignments, err
}

type configReader struct {
	flags   []*kong.Flag
	command string
	// lines has the line on which each flag or key was met.
	lines       map[string]int
	assignments []assignment
}

func at(node *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("line %d: %w", node.Line, fmt.Errorf(format, args...))
}

func (r *configReader) once(name string, node *yaml.Node) error {
	if line, twice := r.lines[name]; twice {
		return at(node, "%s is already given on line %d", name, line)
	}
	r.lines[name] = node.Line
	return nil
}

// readFlags reads a map of flags, in which a subcommand's name may head a map of its own.
func (r *configReader) readFlags(node *yaml.Node, sections []string) error {
	if node.Kind != yaml.MappingNode {
		return at(node, `expected flags, each as "name: value"`)
	}
	for key, value := range pairs(node) {
		name := strings.ReplaceAll(strings.ToLower(strings.TrimSpace(key.Value)), "_", "-")
		index := slices.IndexFunc(r.flags, func(flag *kong.Flag) bool { return flag.Name == name })
		err := r.once(name, key)
		switch {
		case err != nil:
		case index < 0 && !slices.Contains(sections, name):
			err = at(key, "unknown key %.80q: the known ones are %s", key.Value, strings.Join(r.known(sections), ", "))
		case isEmpty(value):
		case index >= 0:
			err = r.readFlag(r.flags[index], value)
		case name == r.command:
			err = r.readFlags(value, nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *configReader) known(sections []string) (names []string) {
	for _, flag := range r.flags {
		names = append(names, flag.Name)
	}
	return append(names, sections...)
}

func (r *configReader) readFlag(flag *kong.Flag, node *yaml.Node) error {
	if flag.IsMap() && node.Kind == yaml.MappingNode {
		for key, value := range pairs(node) {
			if value.Kind != yaml.ScalarNode || isEmpty(value) {
				return at(key, "%s: %.80s needs one value", flag.Name, key.Value)
			}
			if err := r.assignKey(flag, key, key.Value+"="+value.Value); err != nil {
				return err
			}
		}
		return nil
	}
	if node.Kind != yaml.SequenceNode || !flag.IsCumulative() {
		return r.assign(flag, node, false)
	}
	for _, item := range node.Content {
		if err := r.assign(flag, item, true); err != nil {
			return err
		}
	}
	return nil
}

func (r *configReader) assignKey(flag *kong.Flag, node *yaml.Node, pair string) error {
	key, value, ok := strings.Cut(pair, "=")
	if !ok {
		return at(node, "%s: %.80q is not KEY=VALUE", flag.Name, pair)
	}
	key = strings.ReplaceAll(strings.ToLower(strings.TrimSpace(key)), "-", "_")
	r.assignments = append(r.assignments, assignment{flag, key, key + "=" + value})
	return r.once(flag.Name+" "+key, node)
}

func (r *configReader) assign(flag *kong.Flag, node *yaml.Node, inList bool) error {
	value := node.Value
	switch {
	case flag.IsMap() && node.Kind == yaml.MappingNode:
		return r.readFlag(flag, node)
	case node.Kind != yaml.ScalarNode:
		return at(node, "%s: expected one value, not a list or map", flag.Name)
	case flag.IsMap():
		return r.assignKey(flag, node, value)
	case flag.IsBool():
		var truth bool
		if err := node.Decode(&truth); err == nil {
			value = fmt.Sprint(truth)
		}
	case inList && flag.Tag.Sep != -1:
		value = kong.JoinEscaped([]string{value}, flag.Tag.Sep)
	}
	// A trial tells a bad value while its line is still known.
	trial := &kong.DecodeContext{Value: flag.Value, Scan: kong.Scan().PushTyped(value, kong.FlagValueToken)}
	if err := flag.Mapper.Decode(trial, reflect.New(flag.Target.Type()).Elem()); err != nil {
		return at(node, "%s: %w", flag.Name, err)
	}
	r.assignments = append(r.assignments, assignment{flag: flag, value: value})
	return nil
}
