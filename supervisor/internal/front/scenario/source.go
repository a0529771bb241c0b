package scenario

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/userfile/jsonfile"
	"github.com/tabrein/tabrein/supervisor/internal/schema"
)

const (
	maxFileBytes = 4 << 20
	// maxEntries bounds the search of one folder, which may be the wrong one.
	maxEntries = 200_000
)

// source is a scenario file as it was read.
type source struct {
	*jsonfile.File
	dir  string         // absolute
	tree map[string]any // nil if the file holds no object
}

func readSource(path string) (*source, error) {
	file, err := jsonfile.Read(path, maxFileBytes)
	if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	src := &source{File: file, dir: dir}
	decoder := json.NewDecoder(bytes.NewReader(file.JSON))
	decoder.UseNumber() // so that 1.50 is typed as it was written
	var value any
	err = decoder.Decode(&value)
	src.tree, _ = value.(map[string]any)
	return src, err
}

// meantAsScenario tells a scenario, even one with a slip, from the data and reports that share its folder.
func (src *source) meantAsScenario() bool {
	has := func(key string) bool { return src.tree[key] != nil }
	for key := range src.tree {
		if len(key) <= len("steps")+1 && schema.Nearest(key, []string{"steps"}) != "" {
			return true
		}
	}
	_, hasActions := src.tree["actions"]
	return has("url") && (has("version") || has("hooks") || hasActions)
}

// fault returns err with its file, line and step before it.
func (src *source) fault(pointer string, err error) *fault.Error {
	where := fmt.Sprintf("%s:%d", src.Path, src.Line(pointer))
	if rest, inSteps := strings.CutPrefix(pointer, "/steps/"); inSteps {
		token, _, _ := strings.Cut(rest, "/")
		if index, err := strconv.Atoi(token); err == nil {
			where += fmt.Sprintf(": step %d", index+1)
		}
	}
	return fault.AsError(err, fault.InvalidArgument).At(where)
}

// find returns the file that path names, or else the JSON files under the folder, in order.
func find(path string) (files []string, inFolder bool, err error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{filepath.Clean(path)}, false, nil
	}
	// The final slash enters a folder that is itself a link.
	root, entries := path+string(filepath.Separator), 0
	err = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		switch entries++; {
		case err != nil:
			return invalid("%s cannot be read: %v.", name, errors.Unwrap(err)).WithHint("Name the scenarios' own folder.")
		case entries > maxEntries:
			return fault.Errorf(fault.LimitExceeded, "%s holds more than %d files.", path, maxEntries).WithHint("Name the scenarios' own folder.")
		case name == root:
		case strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules":
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir() && slices.Contains([]string{".json", ".jsonc"}, strings.ToLower(filepath.Ext(name))):
			files = append(files, name)
		}
		return nil
	})
	return files, true, err
}
