// Package slotsrules holds the baselines of the slots model.
package slotsrules
