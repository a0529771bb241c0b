// Package confine takes from the calling process, for good, its files, network, children and
// environment. It never reports a protection that is not in force.
package confine

import (
	"fmt"
	"os"
	"strings"
)

// The values of Report.Level.
const (
	Full    = "full"    // every mechanism is in force
	Partial = "partial" // access is restricted, but a mechanism is missing
	None    = "none"    // nothing restricts access to files or the network
)

// Report says how far the process is confined.
type Report struct {
	Level string `json:"level"`
	// Detail lists what is in force, then what is missing and why.
	Detail string `json:"detail"`
}

// mechanism is one means of confinement. Its apply returns what it has put in force.
type mechanism struct {
	name  string
	apply func() (string, error)
	// isolates marks a mechanism that takes access away, as opposed to one that bounds a resource.
	isolates bool
}

// Apply confines every thread of this process as far as the system allows. Call it once.
// Descriptors that are already open stay usable, so the process must hold none that it should not.
//
// The environment is emptied, but its first values stay in memory: start the process without secrets.
func Apply() Report { return ApplyWithin(memoryLimit) }

// ApplyWithin is Apply for a process that may grow by only so many bytes.
func ApplyWithin(memory uint64) Report {
	os.Clearenv()
	return apply(mechanisms(memory))
}

func apply(all []mechanism) Report {
	var inForce, missing []string
	level := None
	for _, m := range all {
		what, err := m.apply()
		if err != nil {
			missing = append(missing, fmt.Sprintf("%s (%v)", m.name, err))
			continue
		}
		inForce = append(inForce, what)
		if m.isolates {
			level = Full
		}
	}
	var sentences []string
	if len(inForce) > 0 {
		sentences = append(sentences, "In force: "+strings.Join(inForce, ", ")+".")
	}
	if len(missing) > 0 {
		sentences = append(sentences, "Missing: "+strings.Join(missing, ", ")+".")
		if level == Full {
			level = Partial
		}
	}
	return Report{Level: level, Detail: strings.Join(sentences, " ")}
}
