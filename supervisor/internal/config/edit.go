package config

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/userfile"
	"github.com/tabrein/tabrein/internal/userfile/jsonfile"
)

const newFile = "{\n  \"version\": 1\n}\n"

// Target is a settings file to change. It need not exist yet.
type Target struct {
	Path  string
	Layer Layer

	dir     string // where its relative paths start
	workDir string // where those that the user types start
}

// Change gives a key the value that the words spell, or removes it if there are none.
type Change struct {
	Key   string
	Words []string
}

// FindTarget returns configFile if that is given, else the project's or the user's file.
func FindTarget(project bool, configFile string) (Target, error) {
	workDir, err := workingFolder()
	if err != nil {
		return Target{}, err
	}
	switch {
	case configFile != "":
		path, err := absolute(configFile, workDir)
		return Target{path, FromConfig, filepath.Dir(path), workDir}, err
	case !project:
		dir, err := userDir()
		return Target{filepath.Join(dir, fileName), FromUser, dir, workDir}, err
	}
	root, _ := findProject(workDir)
	path := projectFile(root)
	if link, linked := firstLink(path); linked {
		return Target{}, at(link, invalid("This is a link, and a project's file is not changed through one.").
			WithHint("Name the file that it leads to with --config, or replace the link."))
	}
	// The root has its links resolved, so paths are compared with it in that form.
	return Target{path, FromProject, root, userfile.NearestRealPath(workDir)}, nil
}

// Save makes the change if the whole file is valid with it, and otherwise keeps the file as it was.
// A project's file is trusted afterwards only if all else in it was: if it was trusted, or is new.
func (t Target) Save(c Change) (changed bool, err error) {
	var after *jsonfile.File
	var keepTrust bool
	changed, err = userfile.Edit(t.Path, maxFileBytes, func(old []byte) ([]byte, error) {
		before, isNew, err := t.parse(old)
		if err != nil {
			return nil, err
		}
		if after, err = t.apply(before, c); err != nil || after.Text == before.Text {
			return old, err
		}
		if keepTrust = t.Layer == FromProject; keepTrust && !isNew {
			var state trustState
			state, err = trustIn(before)
			keepTrust = state == trusted
		}
		return after.Bytes(), err
	})
	if err == nil && changed && keepTrust {
		err = recordTrust(after)
	}
	return changed, err
}

// Check reports whether Save would take the change.
func (t Target) Check(c Change) error {
	file, err := t.read()
	if err == nil {
		_, err = t.apply(file, c)
	}
	return err
}

func (t Target) parse(data []byte) (file *jsonfile.File, isNew bool, err error) {
	if file, err = jsonfile.Parse(t.Path, data); errors.Is(err, jsonfile.ErrEmpty) {
		file, err = jsonfile.Parse(t.Path, []byte(newFile))
		return file, true, err
	}
	return file, false, err
}

func (t Target) read() (*jsonfile.File, error) {
	file, err := readRegular(t.Path)
	if errors.Is(err, os.ErrNotExist) || errors.Is(err, jsonfile.ErrEmpty) {
		file, _, err = t.parse(nil)
	}
	return file, err
}

func (t Target) apply(file *jsonfile.File, c Change) (*jsonfile.File, error) {
	if err := rootOf(file, t.dir).checkVersion(); err != nil {
		return nil, err
	}
	k, path, err := lookUp(c.Key)
	if typed := strings.Split(c.Key, "."); err != nil && len(c.Words) == 0 && file.Get(typed...) != nil {
		path, err = typed, nil // a key that is not known can still be removed
	}
	if err != nil {
		return nil, err
	}
	if len(c.Words) == 0 {
		file, err = remove(file, path)
	} else {
		var value any
		if value, err = t.parseValue(k, path, c.Words); err != nil {
			return nil, at(c.Key, err)
		}
		file, err = file.With(path, string(encode(value)))
	}
	if err == nil {
		_, err = alone(t.Layer, file, t.dir)
	}
	if err != nil {
		cause := fault.AsError(err, fault.InvalidArgument)
		return nil, cause.WithHint("%s Nothing was saved.", cause.Hint)
	}
	return file, nil
}

// remove also drops an object that it empties, which would still replace a lower layer's whole.
func remove(file *jsonfile.File, path []string) (*jsonfile.File, error) {
	if file.Get(path...) == nil {
		return file, nil
	}
	file, err := file.Without(path...)
	if err == nil && len(path) == 2 && string(file.Get(path[0])) == "{}" {
		return file.Without(path[0])
	}
	return file, err
}

// Caveats says why what the file gives, for the key if one is named, is not all in force here.
func (t Target) Caveats(name string) []string {
	flags := Flags{Discover: true}
	if t.Layer == FromConfig {
		flags.ConfigFile = t.Path
	}
	d, err := loadDraft(flags)
	if err != nil {
		return []string{err.Error()}
	}
	group, _, _ := strings.Cut(name, ".")
	for _, candidate := range []string{name, group} {
		// Only the project's file lies above one that can be changed, and it replaces a group whole.
		from := d.sources[candidate]
		if t.Layer == FromUser && from.layer == FromProject && (candidate == name || len(keysIn(group)) > 0) {
			d.warn("In this folder, %s has the last word on %s.", from.place, candidate)
			break
		}
	}
	return d.Warnings
}
