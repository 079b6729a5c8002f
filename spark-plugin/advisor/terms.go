package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// The limits are those of a workload file.
const (
	minWeight, maxWeight = 1e-6, 1e6
	maxDeadline          = 1e9
)

// properties are the local properties of the thread that started a Spark job.
type properties struct {
	Execution string `json:"spark.sql.execution.id"`
	Weight    string `json:"spark.dagym.weight"`
	Deadline  string `json:"spark.dagym.deadline"`
}

// terms are a query's weight, and the seconds after its arrival by which it should end.
// Each is 0 if it was not given.
type terms struct{ weight, deadline float64 }

// terms leaves out a value that is wrong, and says so in the error.
func (p properties) terms() (terms, error) {
	var t terms
	var badWeight, badDeadline error
	if text := strings.TrimSpace(p.Weight); text != "" {
		t.weight, _ = strconv.ParseFloat(text, 64)
		if !(t.weight >= minWeight && t.weight <= maxWeight) {
			t.weight, badWeight = 0, fmt.Errorf("spark.dagym.weight %.40q is not a number from %g to %g, and is ignored", text, minWeight, maxWeight)
		}
	}
	if text := strings.TrimSpace(p.Deadline); text != "" {
		t.deadline = seconds(text)
		if !(t.deadline > 0 && t.deadline <= maxDeadline) {
			t.deadline, badDeadline = 0, fmt.Errorf("spark.dagym.deadline %.40q is not a time after arrival, such as 90 or 5min, and is ignored", text)
		}
	}
	return t, errors.Join(badWeight, badDeadline)
}

// seconds reads a number of seconds, or a time with one of Spark's units. It gives 0 for other text.
func seconds(text string) float64 {
	if number, err := strconv.ParseFloat(text, 64); err == nil {
		return number
	}
	duration, _ := time.ParseDuration(strings.Replace(strings.ToLower(text), "min", "m", 1))
	return duration.Seconds()
}
