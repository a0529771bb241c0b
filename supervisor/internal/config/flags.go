package config

import (
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
)

// Flags is the highest layer. Go code may fill the exported fields without a flag set.
type Flags struct {
	ConfigFile, ExecutablePath, StateDir string
	// AllowOrigins is not given when nil; empty, it allows nothing.
	AllowOrigins, Credentials []string

	// given holds the other flags' values, by flag.
	given map[string][]string
}

// Register adds every setting's flag to the set.
func (f *Flags) Register(set *pflag.FlagSet) {
	set.Var(flagValue{f, key{flag: "config", kind: textKind}}, "config", "read settings from `FILE`")
	for _, k := range keys() {
		if k.flag == "" {
			continue
		}
		flag := set.VarPF(flagValue{f, k}, k.flag, "", k.usage)
		if k.kind == boolKind {
			flag.NoOptDefVal = "true"
		}
	}
	set.Var(set.Lookup("product").Value, "channel", "the same as --product `NAME`")
}

// flagValue only collects text. Load checks it, because pflag's errors repeat the value, which
// may be a password.
type flagValue struct {
	flags *Flags
	key   key
}

func (v flagValue) String() string { return "" }
func (v flagValue) Type() string   { return string(v.key.kind) }

func (v flagValue) Set(text string) error {
	// An unset shell variable must not quietly drop the file that holds the policy.
	if text == "" {
		return errors.New("the value is empty")
	}
	if v.key.negated {
		on, err := strconv.ParseBool(text)
		if err != nil {
			return errors.New("give true or false")
		}
		text = strconv.FormatBool(!on)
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
	var l layer
	for _, k := range keys() {
		values := f.values(k.flag)
		if values == nil {
			continue
		}
		e := entry{key: k, where: "--" + k.flag, dir: workDir, list: values}
		if len(values) > 0 {
			e.text = values[len(values)-1]
		}
		if k.kind == credentialsKind {
			var err error
			if e.credentials, err = flagCredentials(values, workDir); err != nil {
				return nil, at(e.where, err)
			}
		}
		l = append(l, e)
	}
	return l, nil
}
