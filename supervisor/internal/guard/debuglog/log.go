// Package debuglog writes the operator's --log: calls, and the outline of CDP traffic. It must never hold a secret,
// a cookie, stored state or anything that was typed, and never write to a file that is not such a log.
package debuglog

import (
	"bytes"
	"errors"
	"io"
	"log/slog"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/tabrein/tabrein/internal/clip"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/userfile"
	"github.com/tabrein/tabrein/supervisor/internal/guard/redact"
)

const (
	// maxFileBytes is the size from which nothing more is added.
	maxFileBytes = 64 << 20
	// maxTextBytes bounds each text in a line.
	maxTextBytes = 200

	firstLine = `{"tabrein_debug_log":1}` + "\n"
	lastLine  = `{"msg":"This log is full. Empty it to go on."}` + "\n"
)

// IsLog reports whether a file that begins with data is a debug log, under whatever name.
func IsLog(data []byte) bool { return bytes.HasPrefix(data, []byte(firstLine)) }

// Log is safe for concurrent use. A nil Log taps and hides nothing.
type Log struct {
	file      *os.File
	logger    *slog.Logger
	redactors sync.Map // a set
}

// Open adds to the log at path, or starts one. Its error is a *fault.Error.
func Open(path string) (*Log, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND|syscall.O_NOFOLLOW|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0o600)
	if err == nil {
		err = makePrivate(file)
	}
	if errors.Is(err, syscall.ELOOP) {
		err = errors.New("it is a link")
	}
	if err != nil {
		_ = file.Close()
		return nil, fault.Errorf(fault.InvalidArgument, "The log %.500q cannot be written: %v.", path, userfile.Cause(err)).
			WithHint("Give --log a new file in a folder that exists.")
	}
	return &Log{file: file, logger: slog.New(slog.NewJSONHandler(boundedFile{file}, nil))}, nil
}

// makePrivate refuses a file with other content, to which a link among its folders may have led.
func makePrivate(file *os.File) error {
	info, err := file.Stat()
	switch {
	case err != nil:
		return err
	case !info.Mode().IsRegular() || userfile.Owner(info) != os.Geteuid():
		return errors.New("it is not a regular file of yours")
	case info.Sys().(*syscall.Stat_t).Nlink > 1:
		return errors.New("it is a link")
	}
	head := make([]byte, len(firstLine))
	if n, _ := file.ReadAt(head, 0); n > 0 && !IsLog(head) {
		return errors.New("it holds something else")
	}
	return file.Chmod(0o600)
}

// boundedFile asks for the size at each line, since other servers may add to the file, and its reader may empty it.
type boundedFile struct{ file *os.File }

func (f boundedFile) Write(line []byte) (int, error) {
	size, err := f.file.Seek(0, io.SeekEnd)
	text := string(line)
	switch {
	case err != nil || size >= maxFileBytes:
		return len(line), err
	case size == 0:
		text = firstLine + text
	case size+int64(len(line)) >= maxFileBytes:
		text += lastLine
	}
	_, err = f.file.WriteString(text)
	return len(line), err
}

// Close closes the file. Later lines are dropped.
func (l *Log) Close() { _ = l.file.Close() }

// Hide keeps a client's secrets out of the log, until Forget.
func (l *Log) Hide(secrets *redact.Redactor) {
	if l != nil {
		l.redactors.Store(secrets, nil)
	}
}

// Forget lets go of a client that has ended.
func (l *Log) Forget(secrets *redact.Redactor) {
	if l != nil {
		l.redactors.Delete(secrets)
	}
}

// text redacts before it cuts, since half a secret would not be found.
func (l *Log) text(text string) string {
	for secrets := range l.redactors.Range {
		text = secrets.(*redact.Redactor).Redact(text)
	}
	return clip.Bytes(text, maxTextBytes)
}

// Call logs a call that has ended, by names that hold no secret. Its arguments and its reply may hold anything, and are left out.
func (l *Log) Call(tool, session, outcome string, took time.Duration) {
	l.logger.Info("call", "tool", tool, "session", session, "outcome", outcome, "ms", took.Milliseconds())
}
