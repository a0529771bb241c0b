package scenario

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"unicode"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/internal/userfile"
)

const (
	baselinesSuffix = ".baselines"
	maxNameBytes    = 100
	// maxVariantBytes keeps a baseline's whole name within what file systems take.
	maxVariantBytes = 140
)

func isPlainInName(r rune) bool {
	return unicode.In(r, unicode.L, unicode.M, unicode.Nd) || strings.ContainsRune("-_ ", r)
}

// baselineName returns the name that a check's value gives, which is never a path.
func baselineName(value string) (string, error) {
	name := strings.TrimSpace(value)
	if strings.EqualFold(filepath.Ext(name), ".png") {
		name = name[:len(name)-len(".png")]
	}
	isOdd := func(r rune) bool { return r != '.' && !isPlainInName(r) }
	if name == "" || name[0] == '.' || len(name) > maxNameBytes || strings.ContainsFunc(name, isOdd) {
		return "", invalid("%.60q cannot be a baseline's name.", value).
			WithHint(`Use up to %d letters, digits, spaces, "-", "_" and ".", as in "empty-cart". It has no folder.`, maxNameBytes)
	}
	return name, nil
}

// variant tells a combination's baselines from those of the others, as in "@390x844,ann". It is empty without a matrix.
func (c *combination) variant() string {
	if len(c.axes) == 0 {
		return ""
	}
	var labels, plain []string
	for i, a := range c.axes {
		labels = append(labels, label(a.values, c.chosen[i]))
		plain = append(plain, strings.Join(strings.FieldsFunc(labels[i], func(r rune) bool { return !isPlainInName(r) }), "-"))
	}
	whole, variant := strings.Join(labels, ","), strings.Join(plain, ",")
	if variant != whole || len(variant) > maxVariantBytes {
		sum := sha256.Sum256(fmt.Appendf(nil, "%q", labels))
		variant = fmt.Sprintf("%s~%x", strings.ToValidUTF8(variant[:min(len(variant), maxVariantBytes-10)], ""), sum[:4])
	}
	return "@" + variant
}

// baselines is the folder of a scenario's baselines. No link leads out of it, and it is no link out of the scenario's.
type baselines struct {
	scenario string // the file's path
	variant  string
}

func (b baselines) folder() string {
	return strings.TrimSuffix(b.scenario, filepath.Ext(b.scenario)) + baselinesSuffix
}

func (b baselines) path(name string) string { return filepath.Join(b.folder(), name+b.variant+".png") }

func (b baselines) open(create bool) (*os.Root, error) {
	beside, err := os.OpenRoot(filepath.Dir(b.scenario))
	if err != nil {
		return nil, err
	}
	defer beside.Close()
	if create {
		if err := beside.MkdirAll(filepath.Base(b.folder()), 0o755); err != nil {
			return nil, err
		}
	}
	return beside.OpenRoot(filepath.Base(b.folder()))
}

// read returns nil for a baseline that is not there.
func (b baselines) read(name string) ([]byte, *fault.Error) {
	data, err := b.readFile(filepath.Base(b.path(name)))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, invalid("The baseline %s cannot be read: %v.", b.path(name), userfile.Cause(err)).
			WithHint("It must be a file in that folder, and no link to another.")
	case len(data) > protocol.MaxEarlierBytes:
		return nil, fault.Errorf(fault.LimitExceeded, "The baseline %s is over %d MiB.", b.path(name), protocol.MaxEarlierBytes>>20).
			WithHint("Remove it, and run with --update.")
	}
	return data, nil
}

func (b baselines) readFile(name string) ([]byte, error) {
	folder, err := b.open(false)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	file, err := folder.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, protocol.MaxEarlierBytes+1))
}

func (b baselines) write(name string, png []byte) *fault.Error {
	folder, err := b.open(true)
	if err == nil {
		err = cmp.Or(userfile.WriteIn(folder, filepath.Base(b.path(name)), png), folder.Close())
	}
	if err != nil {
		return invalid("The baseline %s was not written: %v.", b.path(name), userfile.Cause(err)).
			WithHint("Check that you can write to its folder, and that this is no link to another.")
	}
	return nil
}
