// Package statedir lists what the state folder holds, and removes what a user picks. It must never
// remove a file that is in use, that was not picked, or that it did not list.
package statedir

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tabrein/tabrein/artifacts"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/userfile"
	"github.com/tabrein/tabrein/supervisor/internal/browser"
)

// The kinds that lie outside the sessions' folders, and are held one by one.
const (
	checkpoints artifacts.Kind = "checkpoints"
	chats       artifacts.Kind = "chats"
)

// Kinds are the words that pick files by what they are.
func Kinds() (words []string) {
	for _, kind := range []artifacts.Kind{
		artifacts.Downloads, artifacts.Exports, artifacts.States, artifacts.PDFs, checkpoints, chats, artifacts.Other,
		artifacts.Evidence, artifacts.Pictures, artifacts.Videos, artifacts.Logs, artifacts.History, artifacts.Temporary,
	} {
		words = append(words, string(kind))
	}
	return words
}

// Dir is a state folder.
type Dir struct {
	Path string `json:"state_dir"`
	// SavedBytes are those that count towards LimitBytes.
	SavedBytes int64            `json:"saved_bytes"`
	LimitBytes int64            `json:"limit_bytes"`
	Files      []artifacts.File `json:"files"`
	Profiles   []Profile        `json:"profiles"`

	store *artifacts.Store
}

// Profile is shown for its size. It has a command of its own.
type Profile struct {
	browser.Profile
	Bytes int64 `json:"bytes"`
}

// Read lists a state folder, which need not exist.
func Read(path string, maxDownloadBytes int64) (*Dir, error) {
	store, err := artifacts.OpenSessions(path, maxDownloadBytes)
	d := &Dir{Path: path, Profiles: []Profile{}, store: store}
	if err == nil {
		d.Files, err = store.Files()
	}
	if err != nil {
		return nil, fault.Errorf(fault.InvalidArgument, "The state folder cannot be used: %v.", err).WithHint("Give another with --state-dir.")
	}
	d.Files = slices.Concat(d.Files, lockedFiles(filepath.Join(path, "runs"), checkpoints), lockedFiles(filepath.Join(path, "chats"), chats))
	d.LimitBytes, d.SavedBytes = store.MaxBytes(), savedBytes(d.Files)
	profiles, err := browser.Profiles(path)
	for _, p := range profiles {
		d.Profiles = append(d.Profiles, Profile{p, bytesUnder(p.Path)})
	}
	return d, err
}

func lockedFiles(dir string, kind artifacts.Kind) (files []artifacts.File) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && filepath.Ext(entry.Name()) == ".json" {
			path := filepath.Join(dir, entry.Name())
			files = append(files, artifacts.File{
				Path: path, Kind: kind, Bytes: info.Size(), Modified: info.ModTime(), InUse: userfile.IsClaimed(path),
			})
		}
	}
	return files
}

func bytesUnder(dir string) (total int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				total += info.Size()
			}
		}
		return nil
	})
	return total
}

func where(files []artifacts.File, keep func(artifacts.File) bool) []artifacts.File {
	return slices.DeleteFunc(append([]artifacts.File{}, files...), func(f artifacts.File) bool { return !keep(f) })
}

func inSession(f artifacts.File) bool { return f.Kind != checkpoints && f.Kind != chats }

func savedBytes(files []artifacts.File) int64 {
	return Bytes(where(files, func(f artifacts.File) bool { return inSession(f) && !f.Kind.Expires() }))
}

// Bytes is the size of the files together.
func Bytes(files []artifacts.File) (total int64) {
	for _, f := range files {
		total += f.Bytes
	}
	return total
}

// OfKind returns the files of one of Kinds.
func OfKind(files []artifacts.File, kind string) []artifacts.File {
	return where(files, func(f artifacts.File) bool { return string(f.Kind) == kind })
}

// OlderThan returns the files that have not changed for so long; with 0, all.
func (d *Dir) OlderThan(age time.Duration) []artifacts.File {
	return where(d.Files, func(f artifacts.File) bool { return age == 0 || time.Since(f.Modified) > age })
}

// Pick returns those of the offered files that some pick names. One pick that names nothing fails all.
func (d *Dir) Pick(offered []artifacts.File, picks []string) ([]artifacts.File, error) {
	picked := map[string]bool{}
	for _, pick := range picks {
		files := d.Files
		switch {
		case pick == "all":
		case slices.Contains(Kinds(), pick):
			files = OfKind(files, pick)
		default:
			if files = d.at(pick); len(files) == 0 {
				return nil, fault.Errorf(fault.InvalidArgument,
					"%.300q is neither a kind nor a path that `tabrein prune` lists. Nothing was removed.", pick).
					WithHint("Give all, a path, or one of: %s. `tabrein profile remove` deletes a profile.", strings.Join(Kinds(), ", "))
			}
		}
		for _, f := range files {
			picked[f.Path] = true
		}
	}
	return where(offered, func(f artifacts.File) bool { return picked[f.Path] }), nil
}

// at returns the files at or under a path, which may start at the working folder, the state folder
// or its sessions. The state folder itself is no pick, so an empty variable in a script removes nothing.
func (d *Dir) at(pick string) []artifacts.File {
	for _, base := range []string{"", d.Path, d.store.Dir()} {
		path, err := filepath.Abs(filepath.Join(base, pick))
		if err == nil {
			path = filepath.Join(userfile.NearestRealPath(filepath.Dir(path)), filepath.Base(path))
			path, err = filepath.Rel(userfile.NearestRealPath(d.Path), path)
		}
		if err != nil || !filepath.IsLocal(path) || !strings.Contains(path, "/") || filepath.Clean(pick) == "." {
			continue
		}
		path = filepath.Join(d.Path, path)
		if files := where(d.Files, func(f artifacts.File) bool { return f.Path == path || strings.HasPrefix(f.Path, path+"/") }); len(files) > 0 {
			return files
		}
	}
	return nil
}

// Result says what became of the picked files.
type Result struct {
	DryRun     bool             `json:"dry_run"`
	Removed    []artifacts.File `json:"removed"`
	FreedBytes int64            `json:"freed_bytes"`
	InUse      []artifacts.File `json:"in_use,omitempty"`
	Failed     []Failure        `json:"failed,omitempty"`
}

// Failure is a file that could not be removed.
type Failure struct {
	Path  string `json:"path"`
	Error string `json:"error"`
}

// Remove deletes the files that are not in use, until ctx ends, and takes them off d.
func (d *Dir) Remove(ctx context.Context, files []artifacts.File, dryRun bool) Result {
	r, gone := Result{DryRun: dryRun, Removed: []artifacts.File{}}, map[string]bool{}
	for _, f := range files {
		if ctx.Err() != nil {
			break
		}
		var err error
		if !dryRun && !f.InUse {
			err = d.remove(f)
		}
		switch {
		case f.InUse || errors.Is(err, userfile.ErrLocked):
			r.InUse = append(r.InUse, f)
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			r.Failed = append(r.Failed, Failure{f.Path, err.Error()})
		default:
			r.Removed, gone[f.Path] = append(r.Removed, f), !dryRun
		}
	}
	d.Files = where(d.Files, func(f artifacts.File) bool { return !gone[f.Path] })
	r.FreedBytes, d.SavedBytes = Bytes(r.Removed), savedBytes(d.Files)
	return r
}

func (d *Dir) remove(f artifacts.File) error {
	if inSession(f) {
		return d.store.Remove(f)
	}
	// Taking a lock makes a file, which a full disk may refuse. Without that file there is no holder.
	lock, err := userfile.TakeClaim(f.Path)
	if err == nil {
		defer lock.Release()
	} else if errors.Is(err, userfile.ErrLocked) {
		return err
	}
	return os.Remove(f.Path)
}
