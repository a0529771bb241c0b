package report

import (
	"os"
	"sync"
)

// maxPictureBytes bounds the pictures of steps that passed, so that a browser can open the page.
const maxPictureBytes = 256 << 20

// Pictures keeps a run's screenshots on disk until the HTML report is written. It is safe for
// concurrent use.
type Pictures struct {
	file *os.File

	mu      sync.Mutex
	size    int64
	leftOut int
}

// Picture is a PNG, or a video, in Pictures. The zero value is none.
type Picture struct{ offset, size int64 }

// NewPictures uses a file without a name, so that nothing stays however the process ends.
func NewPictures() (*Pictures, error) {
	file, err := os.CreateTemp("", "tabrein-pictures-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		file.Close()
		return nil, err
	}
	return &Pictures{file: file}, nil
}

// Add stores a PNG. One that does not fit is counted, and the page says so.
func (p *Pictures) Add(png []byte, ofFailure bool) Picture {
	p.mu.Lock()
	defer p.mu.Unlock()
	picture := Picture{p.size, int64(len(png))}
	if ofFailure || picture.offset+picture.size <= maxPictureBytes {
		if _, err := p.file.WriteAt(png, picture.offset); err == nil {
			p.size += picture.size
			return picture
		}
	}
	p.leftOut++
	return Picture{}
}

func (p *Pictures) read(picture Picture) ([]byte, error) {
	png := make([]byte, picture.size)
	_, err := p.file.ReadAt(png, picture.offset)
	return png, err
}

// Close frees the disk space.
func (p *Pictures) Close() error { return p.file.Close() }
