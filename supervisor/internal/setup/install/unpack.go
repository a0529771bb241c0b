package install

import (
	"archive/zip"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
)

const (
	maxUnpacked = 2 << 30
	maxEntries  = 5000
)

// unpack writes the files of a zip archive, at most limit bytes in all, into the new folder dir.
func unpack(ctx context.Context, archive, dir string, limit uint64) error {
	reader, err := zip.OpenReader(archive)
	if err != nil {
		return err
	}
	defer reader.Close()
	if len(reader.File) > maxEntries {
		return fmt.Errorf("it has more than %d entries", maxEntries)
	}
	left := limit
	for _, entry := range reader.File {
		switch {
		case !filepath.IsLocal(entry.Name):
			return fmt.Errorf("entry %q: its path escapes the folder", entry.Name)
		case !entry.Mode().IsRegular() && !entry.Mode().IsDir():
			return fmt.Errorf("entry %q: it is not a plain file", entry.Name)
		case entry.UncompressedSize64 > left: // archive/zip fails an entry that holds more than it declares
			return fmt.Errorf("its content is over the limit of %d bytes", limit)
		}
		left -= entry.UncompressedSize64
	}
	return cmp.Or(os.CopyFS(dir, reader), context.Cause(ctx))
}
