package protocol

import (
	"strconv"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
)

// MaxPathPoints bounds the path of a drag.
const MaxPathPoints = 100

// Points returns the x and y of each point of the action's path.
func (a *Action) Points() ([][2]float64, error) {
	words := strings.Fields(strings.ReplaceAll(a.Path, ", ", ","))
	if len(words) > MaxPathPoints {
		return nil, fault.Errorf(fault.LimitExceeded, "path has %d points, and the limit is %d.", len(words), MaxPathPoints).
			WithHint("Leave out those that lie on a line.")
	}
	points := make([][2]float64, len(words))
	for i, word := range words {
		x, y, _ := strings.Cut(word, ",")
		for axis, text := range []string{x, y} {
			n, err := strconv.ParseFloat(text, 64)
			if isInRange := n >= 0 && n <= MaxViewportSide; err != nil || !isInRange {
				return nil, invalid("Point %d of path is not x,y, with each from 0 to %d.", i+1, MaxViewportSide).
					WithHint(`Write a path as "100,100 200,150", in CSS pixels.`)
			}
			points[i][axis] = n
		}
	}
	return points, nil
}

// validatePoints refuses points that do not go with the rest of the action.
func (a *Action) validatePoints() error {
	points, err := a.Points()
	switch {
	case err != nil:
		return err
	case (a.X == nil) != (a.Y == nil):
		return invalid("x and y go together.").WithHint("Give both or neither.")
	case a.Type == "scroll" && a.X != nil && a.Named():
		return invalid("scroll takes an element or a point, not both.").WithHint("Leave out one of them.")
	case a.Path != "" && len(points) == 0:
		return invalid("path has no points.").WithHint(`Write a path as "100,100 200,150", in CSS pixels.`)
	case a.Type == "drag" && !a.Named() && len(points) < 2:
		return invalid("drag needs %s, or a path of two points or more.", AnElement).WithHint("Nothing was done.").Because(fault.FieldMissing)
	}
	return nil
}
