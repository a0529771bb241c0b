package artifacts

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode"
)

const (
	// maxNameBytes leaves room for a counter within a file system's 255.
	maxNameBytes = 200
	// maxExtensionBytes is the longest ending that counts as an extension.
	maxExtensionBytes = 16
	// maxLabelBytes bounds the label in a folder's name.
	maxLabelBytes = 40

	stampLayout = "20060102T150405Z"
	randomChars = 8
)

// folderName is TIME_LABEL_RANDOM, which needs no quoting in a shell.
func folderName(label string) string {
	words := strings.FieldsFunc(label, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	label = cmp.Or(head(strings.Join(words, "-"), maxLabelBytes), "session")
	return time.Now().UTC().Format(stampLayout) + "_" + label + "_" + rand.Text()[:randomChars]
}

// isFolderName keeps pruning away from whatever else lies in the store.
func isFolderName(name string) bool {
	parts := strings.Split(name, "_")
	_, err := time.Parse(stampLayout, parts[0])
	return err == nil && len(parts) == 3 && len(parts[2]) == randomChars
}

// controlStart matches a bracket that would begin a control, as in "[7 button". A reply gives a
// path as it is, so the name itself must not hold one.
var controlStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\[［]([ \pM]*\p{Nd}+[ ：])`) })

// safeName turns any text into one visible, printable path element.
func safeName(name string) string {
	name = strings.TrimRight(name, `/\`)
	name = strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) || r == unicode.ReplacementChar || strings.ContainsRune("<>:\"|?*$`", r) {
			return '_'
		}
		return r
	}, name[strings.LastIndexAny(name, `/\`)+1:])
	name = controlStart().ReplaceAllString(name, "_$1")
	name = strings.TrimRight(strings.TrimLeft(name, ".- "), ". ")
	stem, ext := splitExtension(cmp.Or(name, "file"))
	return head(stem, maxNameBytes-len(ext)) + ext
}

func splitExtension(name string) (stem, ext string) {
	if ext = filepath.Ext(name); len(ext) > maxExtensionBytes {
		return name, ""
	}
	stem = strings.TrimSuffix(name, ext)
	if inner, ok := strings.CutSuffix(stem, ".tar"); ok {
		return inner, ".tar" + ext
	}
	return stem, ext
}

// head cuts s to n bytes at most, between characters. A name gets no mark.
func head(s string, n int) string { return strings.ToValidUTF8(s[:min(n, len(s))], "") }

// freeName returns dir/name, with -2, -3… before the extension if it is taken.
// A Folder's mutex keeps the answer true, as no other Folder shares its files.
func freeName(root *os.Root, dir, name string) (string, error) {
	stem, ext := splitExtension(name)
	for n := 2; ; n++ {
		path := filepath.Join(dir, name)
		if _, err := root.Lstat(path); errors.Is(err, fs.ErrNotExist) {
			return path, nil
		} else if err != nil {
			return "", err
		}
		name = fmt.Sprintf("%s-%d%s", stem, n, ext)
	}
}
