package session

import (
	"path/filepath"

	"github.com/tabrein/tabrein/supervisor/internal/guard/upload/keyfile"
)

const nameTheFile = "If it is meant to be sent, the operator can name that very file with --upload-dir."

// namedFile returns path, resolved, if it is itself one of the operator's upload_dirs. A client's roots do not count.
func (p *Pool) namedFile(path string) string {
	for _, entry := range p.settings.UploadDirs {
		if resolved, err := filepath.EvalSymlinks(entry); err == nil && (path == entry || path == resolved) {
			return resolved
		}
	}
	return ""
}

// refuseKeys fails for an upload that holds keys or sign-ins, unless the operator named it.
func (p *Pool) refuseKeys(path string, data []byte) error {
	if p.namedFile(path) != "" {
		return nil
	}
	if why := keyfile.Check(path, data, p.vault.Locate); why != "" {
		return denyUpload(path, why).WithHint(nameTheFile)
	}
	return nil
}
