package sourcemap

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"sort"
	"strconv"
	"strings"

	consumer "github.com/go-sourcemap/sourcemap"
)

const (
	// maxBytes bounds a map, and a script or style sheet that is searched for one.
	maxBytes = 32 << 20
	// maxSegments bounds a map's segments, each of which takes segmentBytes once it is parsed.
	maxSegments  = 4 << 20
	segmentBytes = 24
)

var errTooLarge = errors.New("the map is too large")

// point counts from 0, as a map does.
type point struct {
	Line   int `json:"line"`
	Column int `json:"column"`
}

func (p point) compare(q point) int {
	return cmp.Or(cmp.Compare(p.Line, q.Line), cmp.Compare(p.Column, q.Column))
}

// document is a map as it is written.
type document struct {
	Version      int      `json:"version"`
	Root         string   `json:"sourceRoot"`
	Sources      []string `json:"sources"`
	Contents     []string `json:"sourcesContent"`
	Names        []any    `json:"names"`
	Mappings     string   `json:"mappings"`
	Ignored      []int    `json:"ignoreList"`
	IgnoredEarly []int    `json:"x_google_ignoreList"`
	Sections     []part   `json:"sections"`
}

// part is one map of an index map.
type part struct {
	Offset point     `json:"offset"`
	Map    *document `json:"map"`
}

// sourceMap is a parsed map. The library decodes and searches the segments. It is given one section at a time, with
// numbers for sources, since it would misplace sections and rewrite paths.
type sourceMap struct {
	sections []section
	texts    map[string]string // of the app's own sources, by path
	size     int               // in memory, roughly
}

type section struct {
	offset   point
	segments *consumer.Consumer
	sources  []Position
	covered  []stretch
}

// parseMap reads a map. base is what its sources are relative to.
func parseMap(base *url.URL, text string) (*sourceMap, error) {
	if len(text) > maxBytes {
		return nil, errTooLarge
	}
	if strings.HasPrefix(text, ")]}") { // The format allows a first line that keeps it from running as a script.
		_, text, _ = strings.Cut(text, "\n")
	}
	var doc document
	if err := json.Unmarshal([]byte(text), &doc); err != nil {
		return nil, err
	}
	if doc.Version != 3 {
		return nil, fmt.Errorf("the map's version is %d", doc.Version)
	}
	if doc.Sections == nil {
		doc.Sections = []part{{Map: &doc}}
	}
	m, segments := &sourceMap{texts: map[string]string{}}, 0
	for _, p := range doc.Sections {
		s := section{offset: p.Offset}
		if p.Map != nil && p.Map.Mappings != "" {
			if segments += 1 + strings.Count(p.Map.Mappings, ",") + strings.Count(p.Map.Mappings, ";"); segments > maxSegments {
				return nil, errTooLarge
			}
			if err := s.read(base, p.Map); err != nil {
				return nil, err
			}
			for i, source := range s.sources[:min(len(s.sources), len(p.Map.Contents))] {
				if !source.Library {
					m.texts[source.URL] = p.Map.Contents[i]
				}
			}
		}
		m.sections = append(m.sections, s)
	}
	m.size = len(text) + segments*segmentBytes
	return m, nil
}

func (s *section) read(base *url.URL, doc *document) error {
	numbers := make([]string, len(doc.Sources))
	for i, source := range doc.Sources {
		numbers[i] = strconv.Itoa(i)
		s.sources = append(s.sources, Position{URL: sourcePath(base, doc.Root, source), Mapped: source != "", Library: isLibrary(source)})
	}
	for _, i := range slices.Concat(doc.Ignored, doc.IgnoredEarly) {
		if i >= 0 && i < len(s.sources) {
			s.sources[i].Library = true
		}
	}
	plain, err := json.Marshal(map[string]any{"sources": numbers, "names": doc.Names, "mappings": doc.Mappings})
	if err != nil {
		return err
	}
	if s.segments, err = consumer.Parse("", plain); err == nil {
		s.covered = coverage(doc.Mappings)
	}
	return err
}

// original returns the source's position, with the name that the source has there in Function.
func (m *sourceMap) original(at point) (found Position, ok bool) {
	i := sort.Search(len(m.sections), func(i int) bool { return m.sections[i].offset.compare(at) > 0 })
	if i == 0 {
		return found, false
	}
	s := m.sections[i-1]
	if at.Line -= s.offset.Line; at.Line == 0 {
		at.Column -= s.offset.Column
	}
	if !covers(s.covered, at) {
		return found, false
	}
	// The library trusts a segment's number of its source.
	defer func() { ok = recover() == nil && ok }()
	number, name, line, column, ok := s.segments.Source(at.Line+1, at.Column)
	source, err := strconv.Atoi(number)
	if !ok || err != nil || line < 1 || column < 0 {
		return found, false
	}
	found = s.sources[source]
	found.Function, found.Line, found.Column = name, line, column+1
	return found, found.Mapped
}
