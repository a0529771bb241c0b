package config

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/printable"
	"github.com/tabrein/tabrein/internal/userfile/jsonfile"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
)

// Layer names a source of settings.
type Layer string

// The layers, from the lowest to the highest.
const (
	FromDefault  Layer = "default"
	FromVariable Layer = "variable"
	FromUser     Layer = "user"
	FromProject  Layer = "project"
	FromConfig   Layer = "config"
	FromFlag     Layer = "flag"
)

// layer is what one source says, in the order of the table of keys.
type layer struct {
	name      Layer
	file      string // its path, if it is one
	entries   []entry
	warnings  []string
	untrusted bool
}

// discovered reports whether the layer applies without being named on the command line.
func (l layer) discovered() bool { return l.name != FromConfig && l.name != FromFlag }

func (l layer) gives(name string) bool {
	return slices.ContainsFunc(l.entries, func(e entry) bool { return e.key.name == name })
}

// entry gives one key a value.
type entry struct {
	key   key
	place string // the flag, the variable, or the file and line
	where string // the place and, in a file, the key: for errors
	dir   string // where relative paths start

	text        string
	list        []string
	source      credential.Credential
	credentials map[string]credential.Credential
	browsers    map[string]Browser
}

// source is where a value in force came from.
type source struct {
	layer Layer
	place string
}

// draft is the settings while layers are applied.
type draft struct {
	Settings
	provider Provider
	chooser  Chooser
	layer    layer             // the one being applied
	sources  map[string]source // by key; a default has none
	files    []FileStatus
}

func newDraft(s Settings) *draft { return &draft{Settings: s, sources: map[string]source{}} }

// Load returns the defaults, overridden by each layer in turn. The error is a *fault.Error.
func Load(f Flags) (Settings, error) { return settingsOf(loadDraft(f)) }

func settingsOf(d *draft, err error) (Settings, error) {
	if err != nil {
		return Settings{}, err
	}
	return d.Settings, nil
}

func loadDraft(f Flags) (*draft, error) {
	workDir, err := workingFolder()
	if err != nil {
		return nil, err
	}
	layers, err := readLayers(f, workDir)
	if err != nil {
		return nil, err
	}
	return mergeAll(workDir, layers)
}

// mergeAll is merge for all the layers there are, after which nothing may be missing.
func mergeAll(workDir string, layers []layer) (*draft, error) {
	d, err := merge(workDir, layers...)
	if err == nil && d.StateDir == "" {
		err = invalid("There is no home folder to keep state in.").WithHint("Set HOME, or pass --state-dir.")
	}
	return d, err
}

func workingFolder() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", invalid("The working folder cannot be found: %v.", err).WithHint("Start Tabrein in a folder that exists.")
	}
	return dir, nil
}

// readLayers returns the sources from the lowest to the highest.
func readLayers(f Flags, workDir string) (layers []layer, err error) {
	if f.ConfigFile != "" {
		if f.ConfigFile, err = absolute(f.ConfigFile, workDir); err != nil {
			return nil, at("--config", err)
		}
	}
	if f.Discover {
		if layers, err = discoverLayers(workDir, f.ConfigFile); err != nil {
			return nil, err
		}
	}
	if f.ConfigFile != "" {
		file, err := jsonfile.Read(f.ConfigFile, maxFileBytes)
		if err != nil {
			return nil, at("--config", err)
		}
		given, err := fileLayer(FromConfig, file, filepath.Dir(file.Path))
		if err != nil {
			return nil, err
		}
		layers = append(layers, given)
	}
	flags, err := f.layer(workDir)
	return append(layers, flags), err
}

// fileLayer reads a file that the operator trusts.
func fileLayer(name Layer, file *jsonfile.File, dir string) (layer, error) {
	entries, _, err := rootOf(file, dir).settings(everyKey)
	return layer{name: name, file: file.Path, entries: entries}, err
}

func merge(workDir string, layers ...layer) (*draft, error) {
	d := newDraft(defaults(workDir))
	for _, l := range layers {
		if err := d.apply(l); err != nil {
			return nil, err
		}
	}
	if err := d.checkBrowser(); err != nil {
		return nil, err
	}
	_, d.UploadDirsGiven = d.sources["upload_dirs"]
	_, d.ScriptGiven = d.sources["script"]
	_, d.CredentialEnvGiven = d.sources["credential_env"]
	_, d.CredentialDirsGiven = d.sources["credential_dirs"]
	d.finishModels()
	return d, nil
}

func (d *draft) apply(l layer) error {
	d.layer = l
	for _, warning := range l.warnings {
		d.warn("%s", warning)
	}
	if l.file != "" {
		d.files = append(d.files, FileStatus{l.name, l.file, !l.untrusted})
	}
	table := d.table()
	for _, e := range l.entries {
		if err := table[indexOf(table, e.key.name)].set(e); err != nil {
			return at(e.where, err)
		}
		d.record(e.key.name, e)
	}
	return nil
}

func (d *draft) record(name string, e entry) { d.sources[name] = source{d.layer.name, e.place} }

// forget drops the sources of a group's keys, which are back at their defaults.
func (d *draft) forget(group string) {
	maps.DeleteFunc(d.sources, func(name string, _ source) bool { return strings.HasPrefix(name, group+".") })
}

func (d *draft) warn(format string, args ...any) {
	d.Warnings = append(d.Warnings, printable.Escape(fmt.Sprintf(format, args...)))
}
