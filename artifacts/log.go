package artifacts

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
)

// MaxLogBytes bounds a log file. One older file is kept beside it.
const MaxLogBytes = 16 << 20

type logFile struct {
	file  *os.File // nil until the next line
	name  string
	older string
	size  int64
}

// Append adds one whole line, with or without its newline, to a log. A full
// log becomes name.1, replacing the one before. A log has its own limit, so a
// full store does not silence it.
func (f *Folder) Append(name string, line []byte) error {
	name = safeName(name)
	line = bytes.TrimSuffix(line, []byte("\n"))
	if len(line) >= MaxLogBytes || bytes.ContainsRune(line, '\n') {
		return fmt.Errorf("cannot add to %s: an entry must be one line of under %d bytes; shorten or escape it", name, MaxLogBytes)
	}
	line = append(slices.Clip(line), '\n')

	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.ensure(); err != nil {
		return err
	}
	if err := f.appendLine(name, line); err != nil {
		return f.store.explain("add to "+name, err)
	}
	f.store.record(int64(len(line)))
	return nil
}

func (f *Folder) appendLine(name string, line []byte) (err error) {
	l := f.logs[name]
	if l == nil {
		l = new(logFile)
		f.logs[name] = l
	}
	if l.size+int64(len(line)) > MaxLogBytes {
		if err := l.rotate(f.root); err != nil {
			return err
		}
	}
	if l.file == nil {
		if l.file, l.name, err = f.createFile(name); err != nil {
			return err
		}
	}
	if _, err := f.store.write(l.file, line); err != nil {
		_ = l.file.Truncate(l.size) // half a line would spoil the next one too
		return err
	}
	l.size += int64(len(line))
	return nil
}

// ReplaceInLog takes back what a log should not have held. Each of its files is replaced whole or not at all.
func (f *Folder) ReplaceInLog(name string, old, by []byte) (err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	l := f.logs[safeName(name)]
	if l == nil || l.file == nil {
		return nil
	}
	if l.older != "" {
		if older, _, err := f.rewrite(l.older, old, by); err == nil {
			_ = older.Close()
		}
	}
	file, size, err := f.rewrite(l.name, old, by)
	if err != nil {
		return f.store.explain("change "+name, err)
	}
	_ = l.file.Close()
	l.file, l.size = file, size
	return nil
}

// rewrite returns the file that has taken the name, open for more lines.
func (f *Folder) rewrite(name string, old, by []byte) (_ *os.File, size int64, _ error) {
	data, err := f.root.ReadFile(name)
	if err != nil {
		return nil, 0, err
	}
	file, temp, err := f.createFile(".partial.tmp")
	if err != nil {
		return nil, 0, err
	}
	n, err := f.store.write(file, bytes.ReplaceAll(data, old, by))
	if err == nil {
		err = f.root.Rename(temp, name)
	}
	if err != nil {
		return nil, 0, errors.Join(err, file.Close(), f.root.Remove(temp))
	}
	return file, int64(n), nil
}

func (l *logFile) rotate(root *os.Root) (err error) {
	if l.older == "" {
		if l.older, err = freeName(root, ".", l.name+".1"); err != nil {
			return err
		}
	}
	if err := root.Rename(l.name, l.older); err != nil && !os.IsNotExist(err) {
		return err
	}
	err = l.file.Close()
	l.file, l.size = nil, 0
	return err
}
