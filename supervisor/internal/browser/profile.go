package browser

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/userfile"
)

const (
	profilesDir = "profiles"
	// markerName is the file that makes a folder a managed profile.
	markerName    = "tabrein-profile.json"
	markerVersion = 1
	// removedPrefix names a profile that is being deleted.
	removedPrefix = ".removed-"
)

// maxProfileName is the length of the longest name of a managed profile.
const maxProfileName = 64

// CheckProfileName refuses what cannot name a managed profile.
func CheckProfileName(name string) error {
	if valid, _ := regexp.MatchString(`^[[:alnum:]][\w.-]*$`, name); !valid || len(name) > maxProfileName {
		return invalid("%.80q cannot name a profile.", name).
			WithHint("Use a name such as \"work\", not a path: up to %d ASCII letters, digits, dots, dashes and underscores, "+
				"starting with a letter or digit.", maxProfileName)
	}
	return nil
}

// profileDir ignores letter case on every system, as the file system of macOS would.
func profileDir(stateDir, name string) (string, error) {
	if err := CheckProfileName(name); err != nil {
		return "", err
	}
	if !filepath.IsAbs(stateDir) {
		return "", invalid("There is no state folder to keep profile %q in.", name).WithHint("Give one with --state-dir.")
	}
	return filepath.Join(stateDir, profilesDir, strings.ToLower(name)), nil
}

// DataDir returns the folder of a browser that KeepsProfile, and has started.
func (o Options) DataDir(stateDir string) string {
	if o.UserDataDir != "" {
		return o.UserDataDir
	}
	dir, _ := profileDir(stateDir, o.Profile)
	return dir
}

// marker is the content of markerName.
type marker struct {
	Version int `json:"version"`
	// Product is the first full browser that opened the profile. Another might damage it.
	Product string `json:"product,omitempty"`
}

// readMarker takes a missing one for that of a new profile.
func readMarker(dir string) (marker, error) {
	path := filepath.Join(dir, markerName)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return marker{Version: markerVersion}, nil
	}
	var m marker
	if err == nil {
		err = json.Unmarshal(data, &m)
	}
	switch {
	case m.Version > markerVersion:
		return m, invalid("The profile in %s has version %d, and this Tabrein reads up to %d.", dir, m.Version, markerVersion).
			WithHint("Upgrade Tabrein, or use another profile.")
	case err != nil || m.Version < 1:
		return m, invalid("%s cannot be read.", path).WithHint("Delete that file alone; the profile's sign-ins are kept.")
	}
	return m, nil
}

func (m marker) write(dir string) error {
	data, _ := json.Marshal(m) // plain data
	return userfile.WritePrivate(filepath.Join(dir, markerName), append(data, '\n'))
}

// Profile describes a managed profile.
type Profile struct {
	Name     string    `json:"name"`
	Path     string    `json:"path"`
	Product  string    `json:"product,omitempty"`
	LastUsed time.Time `json:"last_used,omitzero"`
	InUse    bool      `json:"in_use"`
	// Holder says who is using it.
	Holder string `json:"holder,omitempty"`
}

// Profiles lists the managed profiles by name. It changes nothing.
func Profiles(stateDir string) ([]Profile, error) {
	entries, err := os.ReadDir(filepath.Join(stateDir, profilesDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, invalid("The state folder cannot be used: %v.", err).WithHint("Give another with --state-dir.")
	}
	found := []Profile{}
	for _, entry := range entries {
		p := Profile{Name: entry.Name()}
		if p.Path, err = profileDir(stateDir, p.Name); err != nil || !entry.IsDir() || filepath.Base(p.Path) != entry.Name() {
			continue
		}
		m, _ := readMarker(p.Path) // Opening it says what is wrong.
		p.Product = m.Product
		if info, err := os.Stat(filepath.Join(p.Path, ownerLockName)); err == nil {
			p.LastUsed = info.ModTime().Truncate(time.Second)
		}
		p.Holder = holderOf(p.Path)
		p.InUse = p.Holder != ""
		found = append(found, p)
	}
	return found, nil
}

// RemoveProfile deletes a managed profile that nobody holds.
func RemoveProfile(ctx context.Context, stateDir, name string) error {
	dir, err := profileDir(stateDir, name)
	if err != nil {
		return err
	}
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return invalid("There is no profile %q.", name).WithHint("See `tabrein profile list`.")
	}
	held, err := lockProfile(ctx, dir, `Profile "`+name+`"`, "tabrein profile remove")
	if err != nil {
		return err
	}
	defer held.release()
	// It leaves its name first, so that nobody opens half a profile.
	bin, err := os.MkdirTemp(filepath.Dir(dir), removedPrefix)
	if err == nil {
		err = errors.Join(os.Rename(dir, filepath.Join(bin, "profile")), os.RemoveAll(bin))
	}
	if err != nil {
		return fault.Errorf(fault.CleanupIncomplete, "Profile %q was not removed whole: %v.", name, err).WithHint("Delete that path by hand.")
	}
	return nil
}
