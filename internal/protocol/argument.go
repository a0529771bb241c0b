package protocol

import (
	"strconv"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
)

// TagValue gives what $NAME stands for in an argument's struct tag, which cannot name a Go constant.
func TagValue(name string) string {
	switch name {
	case "MinViewportSide":
		return strconv.Itoa(MinViewportSide)
	case "MaxViewportSide":
		return strconv.Itoa(MaxViewportSide)
	case "ActionTypes":
		var names []string
		for _, t := range actionTypes {
			names = append(names, t.Name)
		}
		return strings.Join(names, ",")
	}
	panic("protocol: no tag has the value $" + name)
}

func invalid(format string, args ...any) *fault.Error {
	return fault.Errorf(fault.InvalidArgument, format, args...)
}
