package keyfile

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"strings"
)

// The limits on the archives of one file together. Past them it is refused.
const (
	maxUnpackedBytes = 1 << 30
	maxMembers       = 20_000
)

const tooMuch = "is an archive that holds too much to be searched for keys"

// archive checks the members of a zip, tar or gzip file, as far as they can be read.
func (c *checker) archive(name string, data []byte, layer int) string {
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) {
		return c.zip(data, layer)
	}
	if !bytes.HasPrefix(data, []byte("\x1f\x8b")) {
		why, _ := c.tar(bytes.NewReader(data), layer)
		return why
	}
	unpacked, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return ""
	}
	if why, isTar := c.tar(unpacked, layer); isTar || unpacked.Reset(bytes.NewReader(data)) != nil {
		return why
	}
	return c.member(strings.TrimSuffix(name, ".gz"), unpacked, layer)
}

func (c *checker) zip(data []byte, layer int) string {
	archive, _ := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if archive == nil {
		return ""
	}
	for _, f := range archive.File {
		if f.FileInfo().IsDir() {
			continue
		}
		content, err := f.Open()
		if err != nil {
			content = io.NopCloser(strings.NewReader("")) // Its name still tells.
		}
		why := c.member(f.Name, content, layer)
		if _ = content.Close(); why != "" {
			return why
		}
	}
	return ""
}

func (c *checker) tar(from io.Reader, layer int) (why string, isTar bool) {
	for archive := tar.NewReader(from); why == ""; isTar = true {
		header, _ := archive.Next()
		if header == nil {
			break
		}
		// What is not read of a member is unpacked all the same.
		c.unpackBytes -= min(max(header.Size-maxSettingsBytes, 0), maxUnpackedBytes)
		if header.Typeflag != tar.TypeReg {
			header.Name = ""
		}
		why = c.member(header.Name, archive, layer)
	}
	return why, isTar
}

func (c *checker) member(name string, content io.Reader, layer int) string {
	head, _ := io.ReadAll(io.LimitReader(content, maxSettingsBytes))
	c.members, c.unpackBytes = c.members-1, c.unpackBytes-int64(len(head))
	if c.members < 0 || c.unpackBytes < 0 {
		return tooMuch
	}
	why := c.check(name, head, layer)
	if why == "" || why == tooMuch {
		return why
	}
	return fmt.Sprintf("contains %.200q, which %s", name, why)
}
