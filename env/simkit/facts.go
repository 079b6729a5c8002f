package simkit

import "fmt"

// Whole refuses a number that is not whole, or not from least to most.
func Whole(name string, value float64, least, most int) (int, error) {
	if !(value >= float64(least) && value <= float64(most)) || value != float64(int(value)) {
		return 0, fmt.Errorf("%s is %g; it must be a whole number from %d to %d", name, value, least, most)
	}
	return int(value), nil
}
