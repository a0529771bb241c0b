package redact

import (
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/tabrein/tabrein/internal/fault"
)

// hiddenName stands in the marker for a value that has no name.
const hiddenName = "hidden"

// Marker is what stands in the place of a secret of this name.
func Marker(name string) string { return "«" + name + "»" }

// Hidden is the marker of a value that has no name.
func Hidden() string { return Marker(hiddenName) }

var markerShape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`«[\pL\p{Nd}_. -]+»`) })

// markers returns the ranges of the markers that redaction could have written. Other words between
// guillemets are a quotation.
func (s search) markers(text string) (ranges [][]int) {
	if !strings.Contains(text, "«") {
		return nil
	}
	known := map[string]bool{Marker(hiddenName): true}
	for _, r := range s.redactors {
		for name := range r.names {
			known[Marker(name)] = true
		}
	}
	for _, at := range markerShape().FindAllStringIndex(text, -1) {
		if known[text[at[0]:at[1]]] {
			ranges = append(ranges, at)
		}
	}
	return ranges
}

// RefuseMarkers fails if a text that is bound for a page holds a marker, which the site would keep in place of the value.
func (r *Redactor) RefuseMarkers(texts ...string) error {
	s := r.search()
	defer s.end()
	for _, text := range texts {
		if decoded, err := url.PathUnescape(text); err == nil {
			text = decoded
		}
		if found := s.markers(text); len(found) > 0 {
			return fault.Errorf(fault.InvalidArgument, "The text holds %s, which only stands for a hidden value.", text[found[0][0]:found[0][1]]).
				WithHint(`To enter a secret, fill its "credential" by name. To keep one that a field has, change the rest with press and type.`)
		}
	}
	return nil
}
