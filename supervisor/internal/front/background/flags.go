package background

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/userfile"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/guard/redact"
)

const flagsVersion = 1

// flags are the settings flags in force. Each is from the last call that gave it.
type flags []config.CommandLine

func flagName(arg string) string {
	name, _, _ := strings.Cut(arg, "=")
	return name
}

// with returns the flags after a call has given some.
func (f flags) with(given config.CommandLine) flags {
	replaced := flags{given}.names()
	// An address and a key stay with the service that they were given for.
	changes := func(name string) bool {
		return slices.Contains(replaced, name) && flags{given}.last(name) != f.last(name)
	}
	if changes("--provider") {
		replaced = append(replaced, "--endpoint", "--api-key-env")
	} else if changes("--endpoint") {
		replaced = append(replaced, "--api-key-env")
	}
	var merged flags
	for _, earlier := range f {
		earlier.Args = slices.DeleteFunc(slices.Clone(earlier.Args), func(arg string) bool { return slices.Contains(replaced, flagName(arg)) })
		if len(earlier.Args) > 0 {
			merged = append(merged, earlier)
		}
	}
	if len(given.Args) > 0 {
		merged = append(merged, given)
	}
	return merged
}

// args lists the flags with their values, from the earliest call's.
func (f flags) args() (all []string) {
	for _, typed := range f {
		all = append(all, typed.Args...)
	}
	return all
}

// last returns the flag of that name with its value, or "".
func (f flags) last(name string) (found string) {
	for _, arg := range f.args() {
		if flagName(arg) == name {
			found = arg
		}
	}
	return found
}

// beyond names the flags that other lacks.
func (f flags) beyond(other flags) []string {
	known := other.names()
	return slices.DeleteFunc(f.names(), func(name string) bool { return slices.Contains(known, name) })
}

func (f flags) names() []string {
	var names []string
	for _, arg := range f.args() {
		names = append(names, flagName(arg))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// withheld names the flags whose values were not kept.
func (f flags) withheld() []string {
	return slices.DeleteFunc(f.args(), func(arg string) bool { return arg != flagName(arg) })
}

// mayHoldSecret reports whether a flag is an address with a user, a query or a fragment, or a
// service's with a key in its path.
func mayHoldSecret(arg string) bool {
	name := flagName(arg)
	isAddress := name == "--proxy" || name == "--endpoint" || strings.HasSuffix(name, "-url")
	return isAddress && strings.ContainsAny(arg, "@?#") || name == "--endpoint" && len(redact.PathTokens(arg)) > 0
}

type flagsFile struct {
	Version int   `json:"version"`
	Flags   flags `json:"flags"`
}

// keep saves the flags for the next supervisor, so that an allowlist outlasts an idle exit or a crash.
// Of a flag that may hold a secret it saves only the name.
func (s socket) keep(f flags) error {
	if len(f) == 0 {
		return nil
	}
	file := flagsFile{Version: flagsVersion}
	for _, typed := range f {
		typed.Args = slices.Clone(typed.Args)
		for i, arg := range typed.Args {
			if mayHoldSecret(arg) {
				typed.Args[i] = flagName(arg)
			}
		}
		file.Flags = append(file.Flags, typed)
	}
	data, err := json.Marshal(file)
	if err == nil {
		err = userfile.WritePrivate(s.flagsFile(), data)
	}
	if err != nil {
		return s.unusable(err)
	}
	return nil
}

// kept returns the flags of a supervisor that ended without being stopped.
func (s socket) kept() (flags, error) {
	data, err := os.ReadFile(s.flagsFile())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var file flagsFile
	if err == nil {
		err = json.Unmarshal(data, &file)
	}
	why := "cannot be read"
	switch {
	case file.Version > flagsVersion:
		why = "were kept by a newer Tabrein"
	case err == nil && file.Version == flagsVersion:
		return file.Flags, nil
	}
	return nil, invalid("The flags of earlier calls, in %s, %s.", s.flagsFile(), why).
		WithHint("Run `tabrein stop`, then give them again.")
}
