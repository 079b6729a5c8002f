// Package evaluate turns the names that users give into a comparison: it finds the policies,
// gives each the settings that it needs, tunes the baselines, and writes what was asked for.
package evaluate
