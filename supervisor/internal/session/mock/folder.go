package mock

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/guard/gate"
	"github.com/tabrein/tabrein/supervisor/internal/guard/upload"
)

const (
	// fileDomain is never resolved, and is no loopback name, which credentials without origins would go to.
	fileDomain = ".file.invalid"
	// maxFolders bounds the folders of a session's local files.
	maxFolders = 100
	// maxFileBytes bounds a local file. It goes to the browser in one message, which other sessions wait behind.
	maxFileBytes = 20 << 20
	// maxRefusalsTold bounds the warnings about a folder's files.
	maxRefusalsTold = 20
)

// folder is served at an origin that only its session can reach, and that nobody can guess.
type folder struct {
	dir, origin string
	rules       func() upload.Rules
	// reading keeps a page from having many files in memory at once.
	reading  sync.Mutex
	refusals int
}

// CheckFile returns the absolute path of a file that a caller may open.
func CheckFile(rules upload.Rules, name string) (string, error) {
	file := rules.Locate(name)
	if extension := strings.ToLower(filepath.Ext(file)); !slices.Contains([]string{".html", ".htm", ".xhtml", ".svg"}, extension) {
		return "", invalid("file is no HTML file.").WithHint("Give a path that ends in .html, .htm, .xhtml or .svg.")
	}
	_, err := rules.Read(file, maxFileBytes)
	return file, err
}

// ServeFile returns the address of a file that CheckFile has passed. What lies beside and below it is served too.
func (s *Server) ServeFile(ctx context.Context, rules func() upload.Rules, file string) (string, error) {
	dir, name := filepath.Split(file)
	f := s.folder(func(f *folder) bool { return f.dir == dir })
	if f == nil {
		if len(s.folders) >= maxFolders {
			return "", fault.Errorf(fault.LimitExceeded, "A session may open files of %d folders.", maxFolders).WithHint("Open a new session.")
		}
		// No document of this origin meets the proxy, whose challenge the page's other requests could not answer.
		if err := s.Conn.SignIn(); err != nil {
			return "", err
		}
		f = &folder{dir: dir, origin: "https://" + strings.ToLower(rand.Text()[:16]) + fileDomain, rules: rules}
		s.change(ctx, func() { s.folders = append(s.folders, f) })
	}
	return f.origin + "/" + url.PathEscape(name), nil
}

func (s *Server) folder(is func(*folder) bool) *folder {
	s.mu.Lock()
	defer s.mu.Unlock()
	if at := slices.IndexFunc(s.folders, is); at >= 0 {
		return s.folders[at]
	}
	return nil
}

func (f *folder) answer(request gate.Request, warn func(string)) *gate.Response {
	// A site that the page loads from learns the origin, and must not be able to use it.
	header := http.Header{"Cache-Control": {"no-store"}, "Cross-Origin-Resource-Policy": {"same-origin"}, "X-Frame-Options": {"SAMEORIGIN"}}
	address, err := url.Parse(request.URL)
	switch {
	case err != nil:
		return &gate.Response{Status: http.StatusBadRequest, Header: header}
	case request.Method != http.MethodGet && request.Method != http.MethodHead:
		return &gate.Response{Status: http.StatusMethodNotAllowed, Header: header}
	case strings.HasSuffix(address.Path, "/"):
		address.Path += "index.html"
	}
	name := path.Clean(address.Path) // It is rooted, so this leaves no way up.
	f.reading.Lock()
	defer f.reading.Unlock()
	data, err := f.rules().Read(filepath.Join(f.dir, name), maxFileBytes)
	switch {
	case fault.HasCode(err, fault.PolicyDenied, fault.LimitExceeded):
		f.refusals++
		if f.refusals <= maxRefusalsTold {
			warn(fmt.Sprintf("The page was refused a file: %s", fault.AsError(err, fault.PolicyDenied).Message))
		}
		return &gate.Response{Status: http.StatusForbidden, Header: header}
	case err != nil:
		return &gate.Response{Status: http.StatusNotFound, Header: header}
	}
	kind := cmp.Or(pageType(path.Ext(name)), mime.TypeByExtension(path.Ext(name)), http.DetectContentType(data))
	if !utf8.Valid(data) {
		kind, _, _ = strings.Cut(kind, ";") // The file's own word on its encoding decides.
	}
	header.Set("Content-Type", kind)
	return &gate.Response{Status: http.StatusOK, Header: header, Body: data}
}
