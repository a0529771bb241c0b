package upload

import (
	"bytes"
	"io"
	"os"
	"path/filepath"

	"github.com/tabrein/tabrein/internal/fault"
)

// ReadPicture returns a PNG that could be uploaded, or one in a session's folder under store. Only that session's
// client has been told the folder's random name.
func (r Rules) ReadPicture(name, store string, limit int) (data []byte, err error) {
	var file *os.File
	path := r.Locate(name)
	if session, base := filepath.Split(path); filepath.Dir(filepath.Clean(session)) == store && filepath.Ext(base) == ".png" {
		file, err = openBeneath(store, []string{filepath.Base(session), base}, path)
	} else {
		file, err = r.open(name)
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err = io.ReadAll(io.LimitReader(file, int64(limit)+1))
	switch {
	case err != nil || !bytes.HasPrefix(data, []byte("\x89PNG\r\n\x1a\n")):
		return nil, fault.Errorf(fault.InvalidArgument, "%.500q is not a PNG.", path).WithHint("Give the path that tab_capture returned.")
	case len(data) > limit:
		return nil, fault.Errorf(fault.LimitExceeded, "%.500q is over %d MiB.", path, limit>>20).WithHint("Compare a smaller part of the page.")
	}
	return data, nil
}
