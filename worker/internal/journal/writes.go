package journal

import (
	"hash/crc32"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/tabrein/tabrein/internal/protocol"
)

// maxWrites and maxWriteWords bound what is remembered of the requests that may have saved a field.
const (
	maxWrites     = 200
	maxWriteWords = 4096
)

// write is a request that may change something, with checksums in place of its words.
type write struct {
	*request
	words []uint32 // sorted
}

func checksum(word string) uint32 { return crc32.ChecksumIEEE([]byte(word)) }

func (j *Journal) noteWrite(r *request, body string) {
	if r.Method == http.MethodGet || r.Method == http.MethodHead || r.Method == http.MethodOptions {
		return
	}
	w := write{request: r}
	for _, text := range []string{r.URL, body} {
		if decoded, err := url.QueryUnescape(text); err == nil {
			text = decoded
		}
		text = strings.NewReplacer(`\\`, " ", `\n`, " ", `\r`, " ", `\t`, " ").Replace(text)
		for word := range strings.FieldsFuncSeq(text, func(char rune) bool { return !unicode.IsLetter(char) && !unicode.IsNumber(char) }) {
			w.words = append(w.words, checksum(word))
		}
	}
	slices.Sort(w.words)
	w.words = slices.Compact(w.words)
	w.words = slices.Clone(w.words[:min(len(w.words), maxWriteWords)])
	j.writes = append(j.writes[max(0, len(j.writes)+1-maxWrites):], w)
}

func (j *Journal) anyWrite(tabID string, since time.Time, test func(write) bool) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.ContainsFunc(j.writes, func(w write) bool { return w.TabID == tabID && !w.began.Before(since) && test(w) })
}

// IsWriting reports whether a write that the tab began at or after since has had no answer.
func (j *Journal) IsWriting(tabID string, since time.Time) bool {
	return j.anyWrite(tabID, since, func(w write) bool { return !w.answered() && w.Outcome == protocol.OutcomePending })
}

// HasSent reports whether such a write held all the words, and its server took it.
func (j *Journal) HasSent(tabID string, since time.Time, words []string) bool {
	return j.anyWrite(tabID, since, func(w write) bool {
		return w.answered() && !w.wentWrong() && !slices.ContainsFunc(words, func(word string) bool {
			_, has := slices.BinarySearch(w.words, checksum(word))
			return !has
		})
	})
}
