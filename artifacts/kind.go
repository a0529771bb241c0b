package artifacts

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Kind is what a file in a session's folder is. Its name tells, so that the folders of every version
// are read alike.
type Kind string

// The kinds. A name that is not known is Other, and so stays.
const (
	Downloads Kind = "downloads"
	Exports   Kind = "exports"
	States    Kind = "states"
	PDFs      Kind = "pdfs"
	Other     Kind = "other"

	Evidence Kind = "evidence"
	Pictures Kind = "pictures"
	Videos   Kind = "videos"
	Logs     Kind = "logs"
	History  Kind = "history"
	// Temporary files are of no use once their session has ended.
	Temporary Kind = "temporary"
)

// The subfolders for downloads.
const (
	IncomingDir  = "incoming"
	DownloadsDir = "downloads"
)

// HistoryFile is the log that holds a session's history.
const HistoryFile = "history.jsonl"

// Expires reports whether files of the kind are removed unasked.
func (k Kind) Expires() bool {
	return slices.Contains([]Kind{Evidence, Pictures, Videos, Logs, History, Temporary}, k)
}

type kindPattern struct {
	kind Kind
	name *regexp.Regexp
}

// kindPatterns are strict, since a user may give an export any name.
var kindPatterns = sync.OnceValue(func() []kindPattern {
	const stamp = `-\d{6}\.\d{3,6}(-\d+)?\.`
	return []kindPattern{
		{Evidence, regexp.MustCompile(`^evidence` + stamp + `(json|png)$`)},
		{Pictures, regexp.MustCompile(`^(capture|diff)` + stamp + `(png|jpeg)$`)},
		{Videos, regexp.MustCompile(`^video` + stamp + `mp4$`)},
		{Logs, regexp.MustCompile(`^(audit\.jsonl(\.1)?|worker-crash\.txt|script` + stamp + `txt)$`)},
		{History, regexp.MustCompile(`^history\.jsonl(\.1)?$`)},
		{Temporary, regexp.MustCompile(`^(\.partial|state-).*\.tmp$`)},
		{States, regexp.MustCompile(`^state-([0-9a-f]{16}-)?[a-z2-7]{16}\.json$`)},
		{Exports, regexp.MustCompile(`\.(json|spec\.ts)$`)},
		{PDFs, regexp.MustCompile(`\.pdf$`)},
	}
})

// kindOf takes a path within a session's folder.
func kindOf(name string) Kind {
	switch dir, _, nested := strings.Cut(path.Clean(name), "/"); {
	case nested && dir == DownloadsDir:
		return Downloads
	case nested && dir == IncomingDir:
		return Temporary
	case nested:
		return Other
	}
	for _, p := range kindPatterns() {
		if p.name.MatchString(name) {
			return p.kind
		}
	}
	return Other
}
