// Package page makes the report that explains a comparison: its charts, and one
// self-contained HTML page that holds them with the tables and the timelines.
package page
