// Package cli is what the four commands share: flags, the config file, and exit statuses.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/alecthomas/kong"

	"github.com/dagym/dagym"
	"github.com/dagym/dagym/catalog"
)

// Common has the flags of every command. Embed it.
type Common struct {
	Config  configPaths      `placeholder:"FILE" sep:"none" help:"Read flags from a YAML file, by their names. Flags on the command line win."`
	Version kong.VersionFlag `help:"Print the version."`
}

type configPaths []string

type usageError struct{ error }

// Usagef makes an error that means wrong use, and so exit status 2.
func Usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Main parses the command line into flags, calls the Run method of flags or of the chosen
// subcommand, and exits. Run may take a context.Context.
func Main(name, description string, flags any) {
	os.Exit(Run(name, description, flags, os.Args[1:]))
}

// Run is Main for given arguments. It returns the exit status.
func Run(name, description string, flags any, args []string) int {
	command, err := parse(name, description, flags, args)
	if err == nil {
		err = command.Run()
	}
	if err == nil {
		return 0
	}
	fmt.Fprintf(os.Stderr, "%s: %v\n", name, err)
	if errors.As(err, &usageError{}) || errors.As(err, &catalog.SpecError{}) {
		return 2
	}
	return 1
}

// Parse fills flags from other arguments than the command line's.
func Parse(name string, flags any, args []string) error {
	_, err := parse(name, "", flags, args)
	return err
}

func parse(name, description string, flags any, args []string) (*kong.Context, error) {
	parser := kong.Must(flags, kong.Name(name), kong.Description(description),
		kong.Vars{"version": name + " " + dagym.Version}, kong.BindTo(context.Background(), (*context.Context)(nil)))
	args, err := withConfig(parser, args)
	if err != nil {
		return nil, usageError{err}
	}
	command, err := parser.Parse(args)
	if err != nil {
		return nil, usageError{fmt.Errorf("%w (see %s --help)", err, name)}
	}
	return command, nil
}

// SameFile reports whether two paths lead to one regular file, as an input and an output must not.
func SameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && first.Mode().IsRegular() && os.SameFile(first, second)
}
