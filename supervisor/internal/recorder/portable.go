package recorder

import (
	"path/filepath"
	"slices"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/playwright"
)

const (
	// minPatienceMS is the least that an export's steps wait, and maxTimeoutMS the most that a timeout_ms may be.
	minPatienceMS = 10_000
	maxTimeoutMS  = 60_000
	// slowerMachine is how many times longer than in the session a step may take.
	slowerMachine = 4
)

// Place is what an export has to be independent of.
type Place struct {
	// Folders are those that the path of an upload may start at, the best first.
	Folders []string
	// TimeoutMS is the session's limit for a step.
	TimeoutMS int
}

func (p Place) patienceMS() int { return min(max(p.TimeoutMS, minPatienceMS), maxTimeoutMS) }

func (p Place) relative(files []string) []string {
	files = slices.Clone(files)
	for i, file := range files {
		for _, folder := range p.Folders {
			if path, err := filepath.Rel(folder, file); err == nil && filepath.IsLocal(path) {
				files[i] = filepath.ToSlash(path)
				break
			}
		}
	}
	return files
}

// timeoutFor returns the timeout_ms of a step that took so long, if it needs more than every step gets.
func timeoutFor(given *int, tookMS, sessionMS int) *int {
	needed := min((slowerMachine*tookMS+999)/1000*1000, maxTimeoutMS)
	if given != nil {
		needed = max(needed, *given)
	}
	if needed <= (Place{TimeoutMS: sessionMS}).patienceMS() {
		return nil
	}
	return &needed
}

// ownOrigin is that of the first address that the session opened, or "".
func (r *state) ownOrigin() string {
	origin, ok := policy.OriginOf(r.Start.URL)
	for i := 0; !ok && i < len(r.Entries); i++ {
		origin, ok = policy.OriginOf(r.Entries[i].Step.URL)
	}
	if !ok {
		return ""
	}
	return origin.String()
}

// portable returns the step with paths for the addresses on origin, and for its files.
func (s step) portable(origin string, place Place) step {
	check := func(c protocol.Check) protocol.Check {
		if c.Kind == "url" && c.Value != nil {
			c.Value = new(playwright.Relative(*c.Value, origin))
		}
		if c.Kind == "request" && c.Contains != nil {
			c.Contains = new(playwright.RelativeRequest(*c.Contains, origin))
		}
		return c
	}
	s.URL, s.Files, s.Checks = playwright.Relative(s.URL, origin), place.relative(s.Files), slices.Clone(s.Checks)
	for i, c := range s.Checks {
		s.Checks[i] = check(c)
	}
	if s.Expect != nil {
		s.Expect = new(check(*s.Expect))
	}
	return s
}
