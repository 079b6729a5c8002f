// Package text opens users' files as streams of UTF-8 text, however they were compressed
// or saved, and splits them into lines or into the rows of a table.
package text
