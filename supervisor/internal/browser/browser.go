// Package browser finds a Chromium-based browser and runs it as a child that ends with this process,
// keeps its profiles, or connects to one that is running. It never opens a debugging port that the
// operator did not name, connects beyond loopback, hands a browser our environment, ends one that it
// did not start, or substitutes one browser for another that was asked for.
package browser

import "github.com/tabrein/tabrein/internal/fault"

func invalid(format string, args ...any) *fault.Error {
	return fault.Errorf(fault.InvalidArgument, format, args...)
}

func unavailable(format string, args ...any) *fault.Error {
	return fault.Errorf(fault.BrowserUnavailable, format, args...)
}
