package sourcemap

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"
	"unicode/utf16"
)

const (
	// Patience is how long a reply may wait for all its maps.
	Patience = 4 * time.Second
	// retryAfter is how long a file whose map was late is left alone.
	retryAfter = time.Minute
)

// Response is a server's answer to a Fetch. Text is empty if it was over the limit.
type Response struct {
	Status            int
	URL               string // after redirects
	Text              string
	Validator, MapURL string
}

// Fetch gets an address as a page would, for the sake of the file at another.
type Fetch func(ctx context.Context, url, file string, limit int) (Response, error)

// Mapper maps the positions of one page, at one moment.
type Mapper struct {
	files *Files
	at    Version
	fetch Fetch
}

// Mapper returns a mapper for positions that were taken at a version.
func (f *Files) Mapper(at Version, fetch Fetch) Mapper { return Mapper{f, at, fetch} }

// Position returns where a position in a script or style sheet comes from, or else the position itself.
func (m Mapper) Position(ctx context.Context, p Position) Position { return m.InSheet(ctx, p, "") }

// InSheet is Position for a sheet whose map the browser has named, as it does for a style element. p.URL is what
// the map is relative to: the sheet's address, or else its document's.
func (m Mapper) InSheet(ctx context.Context, p Position, mapURL string) Position {
	p.Library = p.Library || isLibrary(p.URL)
	if p.Line < 1 || p.Mapped {
		return p
	}
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	f := m.file(ctx, p.URL, mapURL)
	if f == nil || f.parsed == nil {
		return p
	}
	at := point{p.Line - 1, max(p.Column-1, 0)}
	found, ok := f.parsed.original(at)
	if !ok {
		return p
	}
	found.Function, found.Library = f.originalName(p.Function, at, found), found.Library || p.Library
	return found
}

// AtOffset is Position for a function that is given as a count of characters from its script's start. Its line is 0 if the
// script cannot be read.
func (m Mapper) AtOffset(ctx context.Context, function, address string, offset int) Position {
	p := Position{Function: function, URL: address, Library: isLibrary(address)}
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	f := m.file(ctx, address, "")
	if f == nil || offset < 0 {
		return p
	}
	for i, line := range f.lines {
		length := len(utf16.Encode([]rune(line)))
		if offset <= length {
			p.Line, p.Column = i+1, offset+1
			if p = m.Position(ctx, p); function == "" {
				p.Function = f.nameDefinedAt(point{i, offset}, p)
			}
			return p
		}
		offset -= length + 1
	}
	return p
}

func (m Mapper) file(ctx context.Context, address, mapURL string) *file {
	if strings.HasPrefix(address, evalScheme) {
		return m.evalModule(ctx, address)
	}
	f, load := m.files.find(address, m.at)
	if mapURL != "" {
		// One document has many style elements, and a dev server rewrites them in place.
		f, _ = m.files.find(sheetKey(address, mapURL, f), m.at)
		load.URL, load.MapURL = address, mapURL
	}
	if f == nil || f.settled || f.unreachable || ctx.Err() != nil || time.Now().Before(f.retryAt) {
		return f
	}
	switch err := m.read(ctx, f, load, mapURL == ""); {
	case err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded):
		f.lines, f.retryAt = nil, time.Now().Add(retryAfter)
	case err != nil && ctx.Err() != nil, errors.Is(err, errUnreachable):
		f.lines, f.unreachable, m.files.unreachable = nil, true, append(m.files.unreachable, f)
	default:
		f.settled = true
		m.files.hold(f)
	}
	return f
}

func sheetKey(address, mapURL string, loaded *file) string {
	if loaded == nil {
		loaded = &file{}
	}
	return fmt.Sprintf("%x %d", sha256.Sum256([]byte(address+" "+mapURL)), loaded.since)
}

var (
	errNoMap = errors.New("the file has no map")
	// errUnreachable is a failure that may pass, such as being offline.
	errUnreachable = errors.New("the file could not be fetched")
)

func (m Mapper) read(ctx context.Context, f *file, load Load, needsText bool) error {
	base, err := url.Parse(load.URL)
	if err != nil {
		return err
	}
	f.size = 0
	if needsText {
		text, err := m.code(ctx, base, &load)
		if err != nil {
			return err
		}
		code, named := cutMapComment(text)
		load.MapURL, f.lines = cmp.Or(load.MapURL, named), strings.SplitN(strings.Clone(code), "\n", maxSegments)
		f.size = len(code) + len(f.lines)*segmentBytes
	}
	base, text, err := m.mapText(ctx, base, load.MapURL)
	if err == nil {
		f.parsed, err = parseMap(base, text)
	}
	if err == nil {
		f.size += f.parsed.size
	}
	return err
}

// code returns a file's text. It asks the server again only if the browser has let go of it.
func (m Mapper) code(ctx context.Context, address *url.URL, load *Load) (string, error) {
	if load.Text != nil {
		if text, err := load.Text(ctx); err == nil || ctx.Err() != nil {
			return text, err
		}
	}
	// A document or a JSONP call may do something each time it is asked for.
	static := []string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx", ".css"}
	if load.Validator == "" && !slices.Contains(static, path.Ext(address.Path)) {
		return "", errNoMap
	}
	again, err := m.get(ctx, address, load.URL)
	if err == nil && load.Validator != "" && again.Validator != "" && again.Validator != load.Validator {
		return "", errors.New("the file has been rebuilt")
	}
	load.MapURL = cmp.Or(load.MapURL, again.MapURL)
	return again.Text, err
}

// mapText returns a map, and what its sources are relative to.
func (m Mapper) mapText(ctx context.Context, file *url.URL, mapURL string) (*url.URL, string, error) {
	if mapURL == "" {
		return nil, "", errNoMap
	}
	if data, inline := strings.CutPrefix(mapURL, "data:"); inline {
		kind, content, _ := strings.Cut(data, ",")
		text, err := url.PathUnescape(content)
		if err != nil || !strings.HasSuffix(kind, ";base64") {
			return file, text, err
		}
		raw, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "="))
		return file, string(raw), err
	}
	address, err := file.Parse(mapURL)
	if err != nil {
		return nil, "", err
	}
	got, err := m.get(ctx, address, file.String())
	if moved, err := url.Parse(got.URL); err == nil && moved.IsAbs() {
		address = moved
	}
	return address, got.Text, err
}

// Text returns a file that a dev server hands out, or "". Like a map's, its request is no part of the page's traffic.
func (m Mapper) Text(ctx context.Context, address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	got, _ := m.get(ctx, parsed, address)
	return got.Text
}

func (m Mapper) get(ctx context.Context, address *url.URL, file string) (Response, error) {
	if address.Scheme != "http" && address.Scheme != "https" || address.User != nil {
		return Response{}, errNoMap
	}
	bare := *address
	bare.Fragment = ""
	m.files.beginFetch(bare.String())
	got, err := m.fetch(ctx, bare.String(), file, maxBytes)
	if ctx.Err() == nil { // Else a busy page may yet send it.
		m.files.endFetch()
	}
	switch {
	case err != nil:
		return Response{}, errUnreachable
	case got.Status != http.StatusOK:
		return Response{}, errNoMap
	}
	return got, nil
}

// mapComment matches the start of the comment that names a map.
var mapComment = lazy(`/[/*][#@] ?$`)

// cutMapComment returns the code before the last such comment, and the address in it.
func cutMapComment(text string) (code, mapURL string) {
	const key = "sourceMappingURL="
	at := strings.LastIndex(text, key)
	if at < 0 || !mapComment().MatchString(text[max(0, at-4):at]) {
		return text, ""
	}
	line, _, _ := strings.Cut(text[at+len(key):], "\n")
	line, _, _ = strings.Cut(line, "*/")
	// With a quote or more words, it is in a string: the file writes such comments for other code.
	if mapURL = strings.TrimSpace(line); strings.ContainsAny(mapURL, "\"'` \t") {
		return text, ""
	}
	return text[:at], mapURL
}
