package install

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tabrein/tabrein/supervisor/internal/browser"
)

const indexURL = "https://googlechromelabs.github.io/chrome-for-testing/last-known-good-versions-with-downloads.json"

const (
	maxIndex     = 1 << 20
	maxArchive   = 512 << 20
	maxRedirects = 5
	// stallTimeout is how long a server may send nothing. A slow download is left to finish.
	stallTimeout = 30 * time.Second

	stagingPrefix = ".download-"
	// abandonedAfter spares the staging folder of a setup that is still running.
	abandonedAfter = 24 * time.Hour
)

// platform is Chrome for Testing's name for this machine.
func (in *installer) platform() string {
	machine := in.goos + "-" + in.goarch
	return cmp.Or(map[string]string{"linux-amd64": "linux64", "darwin-amd64": "mac-x64", "darwin-arm64": "mac-arm64"}[machine], machine)
}

// download puts the stable headless shell in browser.DownloadDir once it has run a page, unless it is the version in use.
func (in *installer) download(ctx context.Context, inUse string) (path string, err error) {
	version, url, err := in.stableBuild(ctx)
	if err != nil {
		return "", err
	}
	dir, staging, err := newStaging()
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(staging)
	path = filepath.Join(dir, browser.DownloadedName)
	if strings.HasSuffix(inUse, "/"+version) {
		in.say("That is the stable version.")
		return path, os.Chtimes(path, time.Now(), time.Now()) // Doctor goes by this date.
	}

	in.say("Downloading Chrome for Testing's headless shell %q from %q", version, url)
	archive, unpacked := filepath.Join(staging, "archive.zip"), filepath.Join(staging, "unpacked")
	if err := in.save(ctx, url, archive); err != nil {
		return "", err
	}
	if err := unpack(ctx, archive, unpacked, maxUnpacked); err != nil {
		return "", fmt.Errorf("unpacking the archive: %w", err)
	}
	build := filepath.Join(unpacked, browser.DownloadedName+"-"+in.platform())
	if !holdsBrowser(build) {
		return "", fmt.Errorf("the archive holds no executable %s", browser.DownloadedName)
	}
	if _, err := in.probe(ctx, filepath.Join(build, browser.DownloadedName)); err != nil {
		return "", err
	}
	_ = os.Rename(dir, filepath.Join(staging, "earlier")) // There may be none.
	// Another setup may be quicker.
	if err := os.Rename(build, dir); err != nil && !holdsBrowser(dir) {
		return "", err
	}
	in.say("Installed %s.", path)
	return path, nil
}

// newStaging makes a folder beside the download's.
func newStaging() (dir, staging string, err error) {
	if dir, err = browser.DownloadDir(); err != nil {
		return "", "", err
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return "", "", err
	}
	removeAbandoned(filepath.Dir(dir))
	staging, err = os.MkdirTemp(filepath.Dir(dir), stagingPrefix)
	return dir, staging, err
}

// removeAbandoned removes the partial downloads of setups that were killed.
func removeAbandoned(cache string) {
	entries, _ := os.ReadDir(cache)
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && strings.HasPrefix(entry.Name(), stagingPrefix) && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.RemoveAll(filepath.Join(cache, entry.Name()))
		}
	}
}

func holdsBrowser(dir string) bool { return onPath(filepath.Join(dir, browser.DownloadedName)) }

func (in *installer) stableBuild(ctx context.Context) (version, url string, err error) {
	var index struct {
		Channels struct {
			Stable struct {
				Version   string
				Downloads map[string][]struct{ Platform, URL string }
			}
		}
	}
	err = in.fetch(ctx, in.indexURL, maxIndex, func(body io.Reader, _ int64) error {
		return json.NewDecoder(body).Decode(&index)
	})
	if err != nil {
		return "", "", fmt.Errorf("reading the list of builds: %w", err)
	}
	stable := index.Channels.Stable
	for _, build := range stable.Downloads[browser.DownloadedName] {
		if build.Platform == in.platform() {
			return stable.Version, build.URL, nil
		}
	}
	return "", "", fmt.Errorf("there is no Chrome for Testing build for %s/%s", in.goos, in.goarch)
}

func (in *installer) save(ctx context.Context, url, path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	err = in.fetch(ctx, url, maxArchive, func(body io.Reader, size int64) error {
		return copyWithProgress(file, body, size, in.Out)
	})
	return errors.Join(err, file.Close())
}

// fetch hands use a body of at most limit bytes, and its size or -1.
func (in *installer) fetch(ctx context.Context, url string, limit int64, use func(body io.Reader, size int64) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stalled := time.AfterFunc(stallTimeout, func() { cancel(fmt.Errorf("the server sent nothing for %v", stallTimeout)) })
	defer stalled.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	if err := in.checkHop(request, nil); err != nil {
		return err
	}
	client := http.Client{CheckRedirect: in.checkHop}
	defer client.CloseIdleConnections()
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered with status %d", request.URL.Host, response.StatusCode)
	}
	tooLarge := fmt.Errorf("the file is over the limit of %d MiB", limit>>20)
	if response.ContentLength > limit {
		return tooLarge
	}
	var received int64
	return use(&watchedReader{response.Body, func(n int) error {
		stalled.Reset(stallTimeout)
		if received += int64(n); received > limit {
			return tooLarge
		}
		return nil
	}}, response.ContentLength)
}

// checkHop keeps every request on the index's scheme. The index lists no checksums, so HTTPS is all
// that vouches for the program.
func (in *installer) checkHop(next *http.Request, earlier []*http.Request) error {
	if !strings.HasPrefix(in.indexURL, next.URL.Scheme+"://") {
		return fmt.Errorf("the download would switch to the scheme %q", next.URL.Scheme)
	}
	if len(earlier) > maxRedirects {
		return fmt.Errorf("there were more than %d redirects", maxRedirects)
	}
	return nil
}

// watchedReader tells seen the size of each read, and fails if seen does.
type watchedReader struct {
	from io.Reader
	seen func(n int) error
}

func (w *watchedReader) Read(p []byte) (int, error) {
	n, err := w.from.Read(p)
	if err := w.seen(n); err != nil {
		return 0, err
	}
	return n, err
}
