package config

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
)

// Flags is the highest layer. Go code may fill the exported fields without a flag set.
type Flags struct {
	ConfigFile, ExecutablePath, StateDir string
	// AllowOrigins is not given when nil; empty, it allows nothing.
	AllowOrigins, Credentials []string
	// Discover adds the layers that nobody named: TABREIN_* variables, and the user's and the
	// project's files. Register sets it.
	Discover bool

	// given holds the other flags' values, by flag.
	given map[string][]string
}

// Part is a set of flags that a command may offer.
type Part int

// The parts.
const (
	SessionFlags  Part = iota + 1 // origins, credentials, uploads, timeouts and limits
	BrowserFlags                  // which browser, and how it starts
	ProviderFlags                 // the model service
	HTTPFlags                     // the token of the HTTP server
)

// Register adds --config, --state-dir and the flags of the parts to the set; with no part named, it
// adds all. A flag that the set has already is left to the command.
func (f *Flags) Register(set *pflag.FlagSet, parts ...Part) {
	f.Discover = true
	add := func(name, usage string, k key) {
		if name == "" || set.Lookup(name) != nil || k.part != 0 && len(parts) > 0 && !slices.Contains(parts, k.part) {
			return
		}
		if flag := set.VarPF(flagValue{f, k}, name, "", usage); k.isSwitch() {
			flag.NoOptDefVal = "true"
		}
	}
	add("config", "read settings from `FILE`", key{flag: "config", kind: textKind})
	for _, k := range keys() {
		add(k.flag, k.usage, k)
		if k.flag == "product" {
			add("channel", "the same as --product `NAME`", k)
		}
	}
}

// Args returns the flags that were given, as a command line for the same working folder.
func (f *Flags) Args() []string {
	var args []string
	if f.ConfigFile != "" {
		args = append(args, "--config="+f.ConfigFile)
	}
	for _, k := range keys() {
		for _, value := range f.values(k.flag) {
			args = append(args, "--"+k.flag+"="+value)
		}
	}
	return args
}

// flagValue only collects text. Load checks it, because pflag's errors repeat the value, which
// may be a password.
type flagValue struct {
	flags *Flags
	key   key
}

func (v flagValue) String() string { return "" }

func (v flagValue) Type() string {
	if v.key.isSwitch() {
		return string(boolKind)
	}
	return string(v.key.kind)
}

func (v flagValue) Set(text string) error {
	// An unset shell variable must not quietly drop the file that holds the policy.
	if text == "" {
		return errors.New("the value is empty")
	}
	switch f := v.flags; v.key.flag {
	case "config":
		if f.ConfigFile != "" && f.ConfigFile != text {
			return errors.New("only one settings file can be given")
		}
		f.ConfigFile = text
	case "executable-path":
		f.ExecutablePath = text
	case "state-dir":
		f.StateDir = text
	case "allow-origin":
		f.AllowOrigins = append(f.AllowOrigins, text)
	case "credential":
		f.Credentials = append(f.Credentials, text)
	default:
		if f.given == nil {
			f.given = map[string][]string{}
		}
		f.given[v.key.flag] = append(f.given[v.key.flag], text)
	}
	return nil
}

// values returns nil for a flag that was not given.
func (f *Flags) values(flag string) []string {
	switch {
	case flag == "executable-path" && f.ExecutablePath != "":
		return []string{f.ExecutablePath}
	case flag == "state-dir" && f.StateDir != "":
		return []string{f.StateDir}
	case flag == "allow-origin":
		return splitCommas(f.AllowOrigins)
	case flag == "resource-origin", flag == "credential-env":
		return splitCommas(f.given[flag])
	case flag == "credential":
		return f.Credentials
	}
	return f.given[flag]
}

func splitCommas(values []string) []string {
	if len(values) == 0 {
		return values
	}
	return strings.Split(strings.Join(values, ","), ",")
}

func (f *Flags) layer(workDir string) (layer, error) {
	l := layer{name: FromFlag}
	for _, k := range keys() {
		if values := f.values(k.flag); values != nil {
			e, err := flagEntry(k, "--"+k.flag, values, workDir)
			if err != nil {
				return l, err
			}
			l.entries = append(l.entries, e)
		}
	}
	return l, nil
}

// flagEntry reads values that are written as k's flag takes them.
func flagEntry(k key, where string, values []string, dir string) (e entry, err error) {
	e = entry{key: k, where: where, place: where, dir: dir, list: values}
	if len(values) > 0 {
		e.text = values[len(values)-1]
	}
	switch {
	case k.kind == credentialsKind:
		e.credentials, err = flagCredentials(values, dir)
	case k.kind == sourceKind:
		e.source, err = credential.Credential{Env: e.text, Secret: true}, credential.CheckVariable(e.text)
	case k.whenOn != "":
		var on bool
		on, err = e.boolean()
		if e.text = k.whenOff; on {
			e.text = k.whenOn
		}
	}
	if err != nil {
		return e, at(where, err)
	}
	return e, nil
}
