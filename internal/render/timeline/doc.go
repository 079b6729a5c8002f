// Package timeline shows what each machine did in an episode: as bars, as a picture, and as a
// Chrome trace. It knows no model, only the spans that every simulator records.
package timeline
