package browser

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/userfile"
)

const defaultProfile = "Default"

// dataDir is what Chromium calls a user data directory.
type dataDir struct {
	// dir is empty for a temporary one that is yet to be made.
	dir string
	// profile is the folder within it that is used.
	profile string
	// label begins a sentence about it.
	label   string
	managed bool
	marker  marker
}

// locate checks the folder that o names, and changes nothing. Package config has refused options that name two.
func locate(o Options, stateDir string) (d dataDir, err error) {
	d.profile = cmp.Or(o.ProfileDirectory, defaultProfile)
	switch {
	case !filepath.IsLocal(d.profile) || d.profile == "." || strings.Contains(d.profile, "/"):
		return d, invalid("The profile_directory %q is not the name of a folder.", d.profile).
			WithHint(`Name a folder directly in user_data_dir, such as "Default" or "Profile 1".`)
	case o.Profile != "":
		d.managed, d.label = true, `Profile "`+o.Profile+`"`
		if d.dir, err = profileDir(stateDir, o.Profile); err != nil {
			return d, err
		}
		d.marker, err = readMarker(d.dir)
	case o.UserDataDir != "":
		d.dir, err = filepath.Abs(o.UserDataDir)
		d.label = "The data folder " + d.dir
	default:
		return d, nil
	}
	return d, cmp.Or(err, d.refuseDefault())
}

// refuseDefault keeps the user's everyday browser out of reach. Chrome would not be debugged there anyway.
func (d dataDir) refuseDefault() error {
	used := userfile.NearestRealPath(filepath.Join(d.dir, d.profile))
	for _, p := range products() {
		for _, own := range p.dataDirs() {
			if own = userfile.NearestRealPath(own); userfile.Within(used, own) || userfile.Within(userfile.NearestRealPath(d.dir), own) {
				return fault.Errorf(fault.PolicyDenied, "%s is, or leads into, %s's default data folder.", d.label, p.title).
					WithHint("Use --attach to work in that browser, or sign in to a profile of its own with `tabrein profile login NAME`.")
			}
		}
	}
	return nil
}

// choose finds the browser for the folder. One that a full browser has written stays with a full
// browser: a shell would drop its session cookies, and knows no keyring and no profile_directory.
func (d dataDir) choose(o Options) (candidate, error) {
	all := candidates()
	if d.dir == "" {
		return findAmong(o, all)
	}
	if own := d.marker.Product; own != "" && o.ExecutablePath == "" {
		if asked, err := productNamed(cmp.Or(o.Product, own)); err == nil && asked.name != own {
			return candidate{}, invalid("%s belongs to %s, and %s might damage it.", d.label, own, asked.name).
				WithHint("Drop --product, or use another profile.")
		}
		o.Product = cmp.Or(o.Product, own)
	}
	_, err := os.Stat(filepath.Join(d.dir, "Local State"))
	wantsFull := err == nil || d.profile != defaultProfile
	if wantsFull {
		all = fullFirst(all)
	}
	found, err := findAmong(o, all)
	if err == nil && found.shell && wantsFull && !d.managed {
		err = unavailable("%s needs a full browser, and %s is a headless shell.", d.label, found.path).
			WithHint("Name the browser that made it with --product or --executable-path.")
	}
	return found, err
}

// seed gives a new profile our preferences.
func (d dataDir) seed() error {
	path := filepath.Join(d.dir, d.profile, "Preferences")
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(preferences), 0o600)
}

// open makes a lasting folder if need be, holds it, and readies it for the browser.
func (d dataDir) open(ctx context.Context, found candidate, holder string) (*profileLock, error) {
	err := os.MkdirAll(d.dir, 0o700)
	if err == nil && d.managed {
		err = makePrivate(d.dir)
	}
	if err != nil {
		return nil, errUnusable(d.label, err)
	}
	held, err := lockProfile(ctx, d.dir, d.label, holder)
	if err != nil {
		return nil, err
	}
	if d.managed {
		if !found.shell {
			d.marker.Product = cmp.Or(d.marker.Product, found.product)
		}
		err = d.marker.write(d.dir)
	}
	if err = cmp.Or(err, d.seed(), removeSingleton(d.dir), d.withholdTabs()); err != nil {
		_ = d.close(held)
		return nil, errUnusable(d.label, err)
	}
	return held, nil
}

// makePrivate fails for a symlink, and for another user's folder.
func makePrivate(dir string) error {
	folder, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.Chmod(0o700)
}

func (d dataDir) close(held *profileLock) error {
	defer held.release()
	return d.returnTabs()
}

func errUnusable(label string, err error) error {
	return unavailable("%s cannot be used: %v.", label, err).
		WithHint("Check that it is a folder that you can write to, on a local disk with free space.")
}

// tabFolders are where the full browser records its open tabs.
func (d dataDir) tabFolders() []string {
	return []string{filepath.Join(d.dir, d.profile, "Sessions"), filepath.Join(d.dir, d.profile, "Sessions_Encrypted")}
}

const withheldSuffix = ".withheld-by-tabrein"

// withholdTabs sets the recorded tabs aside and puts a file in their folder's place. The browser
// then restores no tab, which would load outside any session, and records none of a session's.
func (d dataDir) withholdTabs() error {
	for _, path := range d.tabFolders() {
		if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
			if err := cmp.Or(os.RemoveAll(path+withheldSuffix), os.Rename(path, path+withheldSuffix)); err != nil {
				return err
			}
		}
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			return err
		}
	}
	return nil
}

func (d dataDir) returnTabs() (err error) {
	for _, path := range d.tabFolders() {
		if info, statErr := os.Lstat(path); statErr != nil || !info.Mode().IsRegular() {
			continue
		}
		err = errors.Join(err, os.Remove(path))
		if moveErr := os.Rename(path+withheldSuffix, path); !errors.Is(moveErr, fs.ErrNotExist) {
			err = errors.Join(err, moveErr)
		}
	}
	return err
}
