// Package rigidrules has the baselines of the rigid model. docs/rigid.md describes them.
package rigidrules
