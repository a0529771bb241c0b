package config

import (
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/tabrein/tabrein/internal/userfile"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
)

func defaults(workDir string) Settings {
	s := Settings{
		Policy: policy.Policy{Allowed: policy.Any()},
		Grants: credential.Grants{
			Credentials: map[string]credential.Credential{},
			Env:         []string{"TABREIN_SECRET_*"},
			Dirs:        defaultCredentialDirs(workDir),
			WorkDir:     workDir,
			Allowed:     policy.Any(),
		},
		Browser:          defaultBrowser(),
		Script:           "without-credentials",
		UploadDirs:       defaultUploadDirs(workDir),
		Timeout:          10 * time.Second,
		PopupPolicy:      "report",
		StateDir:         defaultStateDir(),
		IdleTimeout:      30 * time.Minute,
		MaxSessions:      64,
		MaxDownloadBytes: 512 << 20,
		WorkDir:          workDir,
	}
	s.Viewport.Width, s.Viewport.Height = 1280, 720
	return s
}

func defaultBrowser() Browser { return Browser{Headless: true} }

// defaultCredentialDirs grants nothing through a link, which could lead to ~/.ssh.
func defaultCredentialDirs(workDir string) []string {
	dir := filepath.Join(workDir, projectFolder, "secrets")
	if _, linked := firstLink(dir); linked {
		return nil
	}
	return []string{dir}
}

// defaultUploadDirs grants nothing where the working folder holds the home folder, as it does
// when a desktop client starts the server in / or ~.
func defaultUploadDirs(workDir string) []string {
	home := userfile.NearestRealPath(filepath.Join("/", os.Getenv("HOME")))
	if _, err := os.Stat(workDir); err != nil || userfile.Within(home, workDir) {
		return nil
	}
	return []string{workDir}
}

// defaultStateDir returns "" if there is no home folder.
func defaultStateDir() string {
	if dir := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "tabrein")
	}
	base, err := os.UserCacheDir()
	if runtime.GOOS != "darwin" {
		base, err = os.UserHomeDir()
		base = filepath.Join(base, ".local", "state")
	}
	if err != nil || !filepath.IsAbs(base) {
		return ""
	}
	return filepath.Join(base, "tabrein")
}
