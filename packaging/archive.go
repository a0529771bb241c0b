package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"
)

type file struct {
	name       string
	data       []byte
	executable bool
}

func (f file) mode() fs.FileMode {
	if f.executable {
		return 0o755
	}
	return 0o644
}

// readManual reads what every package carries beside the binary, in the checkout's layout so that links hold.
func readManual(checkout fs.FS) (files []file, err error) {
	for _, top := range []string{"LICENSE", "README.md", "SKILL.md", "docs", "examples"} {
		walkErr := fs.WalkDir(checkout, top, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.IsDir() && strings.HasPrefix(entry.Name(), "."):
				return fs.SkipDir
			case entry.IsDir(), strings.HasPrefix(entry.Name(), "."), strings.HasSuffix(name, "_test.go"):
				return nil
			}
			data, err := fs.ReadFile(checkout, name)
			files = append(files, file{name: name, data: data})
			return err
		})
		if walkErr != nil {
			return nil, walkErr
		}
	}
	return files, nil
}

func (r release) archive() ([]byte, error) {
	files := append([]file{{"tabrein", r.binary, true}, {name: "THIRD-PARTY-LICENSES", data: r.licences}}, r.manual...)
	return tarball(under(r.name()+"/", files), r.date)
}

func under(prefix string, files []file) []file {
	moved := slices.Clone(files)
	for i := range moved {
		moved[i].name = prefix + moved[i].name
	}
	return moved
}

// tarball packs files in order of name, owned by root, each after its folders.
func tarball(files []file, date time.Time) ([]byte, error) {
	entries := slices.Clone(files)
	for _, f := range files {
		for dir, _ := path.Split(f.name); dir != ""; dir, _ = path.Split(dir[:len(dir)-1]) {
			entries = append(entries, file{name: dir, executable: true})
		}
	}
	slices.SortFunc(entries, func(a, b file) int { return strings.Compare(a.name, b.name) })

	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	w := tar.NewWriter(zipped)
	for _, f := range slices.CompactFunc(entries, func(a, b file) bool { return a.name == b.name }) {
		// A final slash makes it a folder.
		header := &tar.Header{
			Name: f.name, Size: int64(len(f.data)), Mode: int64(f.mode()), ModTime: date,
			Uname: "root", Gname: "root", Format: tar.FormatGNU,
		}
		if err := w.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := w.Write(f.data); err != nil {
			return nil, err
		}
	}
	err := errors.Join(w.Close(), zipped.Close())
	return packed.Bytes(), err
}
