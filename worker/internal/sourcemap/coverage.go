package sourcemap

import (
	"sort"
	"strings"
)

// The library answers for any position with the nearest segment before it, even one of an earlier line, or one that
// says "no source". So it is asked only where a map has something to say.

// stretch is a part of a line that has a source. It ends before the column end, or with its line if that is 0.
type stretch struct {
	start point
	end   int
}

func coverage(mappings string) (all []stretch) {
	line := 0
	for segments := range strings.SplitSeq(mappings, ";") {
		column, open := 0, false
		for segment := range strings.SplitSeq(segments, ",") {
			step, hasSource := firstField(segment)
			switch column += step; {
			case hasSource && !open:
				all, open = append(all, stretch{start: point{line, column}}), true
			case !hasSource && open && segment != "":
				all[len(all)-1].end, open = column, false
			}
		}
		line++
	}
	return all
}

// firstField decodes a segment's step in columns, and tells whether more fields follow.
func firstField(segment string) (step int, more bool) {
	const digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	for i := range len(segment) {
		digit := strings.IndexByte(digits, segment[i])
		if step |= digit & 31 << (5 * i); digit&32 == 0 {
			more = i+1 < len(segment)
			break
		}
	}
	if step&1 == 1 {
		return -(step >> 1), more
	}
	return step >> 1, more
}

func covers(all []stretch, at point) bool {
	i := sort.Search(len(all), func(i int) bool { return all[i].start.compare(at) > 0 })
	return i > 0 && all[i-1].start.Line == at.Line && (all[i-1].end == 0 || at.Column < all[i-1].end)
}
