package config

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tabrein/tabrein/internal/userfile"
	"github.com/tabrein/tabrein/internal/userfile/jsonfile"
)

const (
	trustVersion   = 1
	maxRecordBytes = 64 << 10
)

type trustState int

const (
	neverTrusted trustState = iota
	changed
	trusted
)

// record says that the user trusts one content at one place. The path has the project's folder
// resolved but not the file, so that a link to a trusted file borrows none of its trust.
type record struct {
	Version int    `json:"version"`
	Path    string `json:"path"`
	SHA256  string `json:"sha256"`
}

// recordPath gives each project a file of its own, so that no two commands need to agree.
func recordPath(projectFile string) (string, error) {
	dir, err := userDir()
	name := sha256.Sum256([]byte(projectFile))
	return filepath.Join(dir, "trusted", hex.EncodeToString(name[:])+".json"), err
}

// trustIn judges the very bytes that file was parsed from.
func trustIn(file *jsonfile.File) (trustState, error) {
	path, err := recordPath(file.Path)
	if err != nil {
		return neverTrusted, nil //nolint:nilerr // without a home nothing is trusted
	}
	var r record
	stored, err := jsonfile.Read(path, maxRecordBytes)
	if err == nil {
		err = json.Unmarshal(stored.JSON, &r)
	}
	switch {
	case r.Version > trustVersion:
		return neverTrusted, at(path, invalid("This record of trust has version %d, and this Tabrein reads version %d.", r.Version, trustVersion).
			WithHint("Update Tabrein, or run `tabrein config trust --revoke`."))
	case err != nil:
		return neverTrusted, nil //nolint:nilerr // a record that is missing or damaged trusts nothing
	case r.SHA256 != hex.EncodeToString(file.Sum[:]):
		return changed, nil
	}
	return trusted, nil
}

func recordTrust(file *jsonfile.File) error {
	path, err := recordPath(file.Path)
	if err != nil {
		return err
	}
	_, err = userfile.Edit(path, maxRecordBytes, func([]byte) ([]byte, error) {
		data, err := json.MarshalIndent(record{trustVersion, file.Path, hex.EncodeToString(file.Sum[:])}, "", "  ")
		return append(data, '\n'), err
	})
	return err
}

// Review is the project's file as it was read once, for the user to judge.
type Review struct {
	Path    string
	Trusted bool
	// Values are all that the file sets.
	Values []Value

	file *jsonfile.File
}

// ReviewProject reads and checks the whole file of the project that holds the working folder.
func ReviewProject() (*Review, error) {
	project, err := FindProject()
	if err != nil {
		return nil, err
	}
	root := project.Root
	if !mayHaveProjectFile(root) {
		return nil, at(projectFile(root), invalid("There is no such file to trust.").
			WithHint("Run this in the project's folder, or start a file with `tabrein config set --project`."))
	}
	file, err := readRegular(projectFile(root))
	if err != nil {
		return nil, err
	}
	d, err := alone(FromProject, file, root)
	if err != nil {
		return nil, err
	}
	state, err := trustIn(file)
	// What a program is told to do must be seen whole before it is trusted, even if it looks like a secret.
	review := &Review{Path: file.Path, Trusted: state == trusted, file: file}
	for _, value := range d.values(func(arg string) string { return arg }) {
		if value.Layer == FromProject {
			review.Values = append(review.Values, value)
		}
	}
	return review, err
}

// Trust trusts the content that was reviewed. If the file has changed since, that is not trusted.
func (r *Review) Trust() error { return recordTrust(r.file) }

// Revoke withdraws the trust in the project's file, which need not be readable or even there.
func Revoke() (path string, wasTrusted bool, err error) {
	project, err := FindProject()
	if err != nil {
		return "", false, err
	}
	path = projectFile(project.Root)
	stored, err := recordPath(path)
	if err != nil {
		return path, false, err
	}
	if err = os.Remove(stored); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return path, true, invalid("The trust was not withdrawn: %v.", err).WithHint("Remove that file by hand.")
	}
	return path, err == nil, nil
}

// alone returns the settings that a file would give with no other layer, were it trusted.
func alone(name Layer, file *jsonfile.File, dir string) (*draft, error) {
	l, err := fileLayer(name, file, dir)
	if err != nil {
		return nil, err
	}
	return merge(dir, l)
}
