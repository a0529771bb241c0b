package secret

import (
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/tabrein/tabrein/internal/ipc"
)

// hiddenName stands in the marker for a value that has no name.
const hiddenName = "hidden"

func marker(name string) string { return "«" + name + "»" }

var markerShape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`«[\pL\p{Nd}_. -]+»`) })

// markers returns the ranges of the markers that redaction could have written. Other words between
// guillemets are a quotation.
func (s search) markers(text string) (ranges [][]int) {
	if !strings.Contains(text, "«") {
		return nil
	}
	known := map[string]bool{marker(hiddenName): true}
	for _, v := range s.vaults {
		for name := range v.names {
			known[marker(name)] = true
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
func (v *Vault) RefuseMarkers(texts ...string) error {
	s := v.search()
	defer s.end()
	for _, text := range texts {
		if decoded, err := url.PathUnescape(text); err == nil {
			text = decoded
		}
		if found := s.markers(text); len(found) > 0 {
			return ipc.Errorf(ipc.InvalidArgument, "The text holds %s, which only stands for a hidden value.", text[found[0][0]:found[0][1]]).
				WithHint(`To enter a secret, fill its "credential" by name. To keep one that a field has, change the rest with press and type.`)
		}
	}
	return nil
}
