package install

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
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
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	// No name can lead out of a Root.
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	left := limit
	for _, entry := range reader.File {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		// archive/zip fails an entry that holds more than it declares.
		if entry.UncompressedSize64 > left {
			return fmt.Errorf("its content is over the limit of %d bytes", limit)
		}
		left -= entry.UncompressedSize64
		if err := extract(root, entry); err != nil {
			return fmt.Errorf("entry %q: %w", entry.Name, err)
		}
	}
	return nil
}

func extract(root *os.Root, entry *zip.File) error {
	if entry.Mode().IsDir() {
		return root.MkdirAll(filepath.Clean(entry.Name), 0o755)
	}
	if !entry.Mode().IsRegular() {
		return errors.New("it is not a plain file")
	}
	if err := root.MkdirAll(filepath.Dir(entry.Name), 0o755); err != nil {
		return err
	}
	content, err := entry.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	file, err := root.OpenFile(entry.Name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644|entry.Mode()&0o111)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
