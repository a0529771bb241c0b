package video

import (
	"encoding/binary"
	"errors"
	"iter"
	"slices"
)

// The recorder writes fragmented MP4 with one track, and no frame that depends on a later one. So a clip can lose its
// end, and clips can follow each other, without being encoded again. The boxes are those of ISO/IEC 14496-12.

var errMalformed = errors.New("the recorder's file is not the MP4 that Tabrein knows")

// sample is one frame. Its duration is in ticks of the clip's timescale.
type sample struct {
	data     []byte
	duration uint32
	isKey    bool
}

// clip is one run of the recorder.
type clip struct {
	fileType, movie []byte // the bodies of its ftyp and moov
	timescale       uint32
	samples         []sample
}

type box struct {
	kind  string
	start int
	body  []byte
}

// boxes stops at one that is cut short, as the last of a recording is that could not be finished.
func boxes(data []byte) iter.Seq[box] {
	return func(yield func(box) bool) {
		for at := 0; at+8 <= len(data); {
			size := int(binary.BigEndian.Uint32(data[at:]))
			if size < 8 || size > len(data)-at || !yield(box{string(data[at+4 : at+8]), at, data[at+8 : at+size]}) {
				return
			}
			at += size
		}
	}
}

func find(data []byte, path ...string) []byte {
	if len(path) == 0 {
		return data
	}
	for b := range boxes(data) {
		if b.kind == path[0] {
			return find(b.body, path[1:]...)
		}
	}
	return nil
}

// fields reads a box's numbers in turn. Past its end they are 0.
type fields struct {
	rest  []byte
	isCut bool
}

// next returns the next number if the box has it, and else the default.
func (f *fields) next(isThere bool, byDefault uint32) uint32 {
	if !isThere {
		return byDefault
	}
	if len(f.rest) < 4 {
		f.isCut = true
		return 0
	}
	n := binary.BigEndian.Uint32(f.rest)
	f.rest = f.rest[4:]
	return n
}

// The flags of a tfhd, a trun and a sample.
const (
	hasBaseOffset, hasDescription, hasDefaultDuration, hasDefaultSize, hasDefaultFlags = 0x1, 0x2, 0x8, 0x10, 0x20
	hasOffset, hasFirstFlags, hasDuration, hasSize, hasFlags, hasReordering            = 0x1, 0x4, 0x100, 0x200, 0x400, 0x800
	isNoKey                                                                            = 0x10000
)

// Where a header of version 1 has its timescale, and each its duration.
const timescaleAt, durationAt, trackDurationAt = 20, 24, 28

func parse(data []byte) (c clip, err error) {
	c.fileType, c.movie = find(data, "ftyp"), find(data, "moov")
	if c.movie == nil {
		return clip{}, nil // It had no frame.
	}
	for _, path := range [][]string{{"mvhd"}, {"trak", "tkhd"}, {"trak", "mdia", "mdhd"}} {
		header := find(c.movie, path...)
		if len(header) < durationAt+8 || header[0] != 1 || path[len(path)-1] == "tkhd" && len(header) < trackDurationAt+8 {
			return clip{}, errMalformed
		}
	}
	if c.timescale = binary.BigEndian.Uint32(find(c.movie, "trak", "mdia", "mdhd")[timescaleAt:]); c.timescale == 0 {
		return clip{}, errMalformed
	}
	for b := range boxes(data) {
		if b.kind == "moof" {
			if err := c.addFragment(find(b.body, "traf"), data[b.start:]); err != nil {
				return clip{}, err
			}
		}
	}
	if len(c.samples) > 0 && !c.samples[0].isKey {
		return clip{}, errMalformed
	}
	return c, nil
}

// addFragment takes the frames' data from what follows the start of their moof.
func (c *clip) addFragment(track, data []byte) error {
	header, run := &fields{rest: find(track, "tfhd")}, &fields{rest: find(track, "trun")}
	defaults, has := header.next(true, 0), run.next(true, 0)
	header.next(true, 0) // the track's id
	header.next(defaults&hasDescription != 0, 0)
	duration := header.next(defaults&hasDefaultDuration != 0, 0)
	size := header.next(defaults&hasDefaultSize != 0, 0)
	flags := header.next(defaults&hasDefaultFlags != 0, isNoKey)
	count, at := run.next(true, 0), int(run.next(true, 0))
	ownFlags := run.next(has&hasFirstFlags != 0, flags)
	if header.isCut || defaults&hasBaseOffset != 0 || has&hasOffset == 0 || has&hasReordering != 0 {
		return errMalformed
	}
	for range count {
		s := sample{duration: run.next(has&hasDuration != 0, duration)}
		end := at + int(run.next(has&hasSize != 0, size))
		s.isKey, ownFlags = run.next(has&hasFlags != 0, ownFlags)&isNoKey == 0, flags
		if run.isCut || end == at {
			return errMalformed
		}
		if end > len(data) {
			break
		}
		s.data, at = data[at:end], end
		c.samples = append(c.samples, s)
	}
	return nil
}

func (c *clip) ticks() (total int64) {
	for _, s := range c.samples {
		total += int64(s.duration)
	}
	return total
}

// dropEnd drops the frames that began less than so many ticks before the last one, and ends the clip at that time.
func (c *clip) dropEnd(ticks int64) {
	if len(c.samples) == 0 || ticks <= 0 {
		return
	}
	left := c.ticks() - int64(c.samples[len(c.samples)-1].duration) - ticks
	for i := range c.samples {
		if left <= 0 {
			c.samples = c.samples[:i]
			return
		}
		c.samples[i].duration = uint32(min(left, int64(c.samples[i].duration)))
		left -= int64(c.samples[i].duration)
	}
}

func makeBox(kind string, parts ...[]byte) []byte {
	body := slices.Concat(parts...)
	return slices.Concat(numbers(uint32(8+len(body))), []byte(kind), body)
}

func numbers(all ...uint32) (out []byte) {
	for _, n := range all {
		out = binary.BigEndian.AppendUint32(out, n)
	}
	return out
}

// file writes the clip as an ordinary MP4, in which a player can seek.
func (c *clip) file() []byte {
	var frames []byte
	for _, s := range c.samples {
		frames = append(frames, s.data...)
	}
	start := makeBox("ftyp", c.fileType)
	// The index comes first, and says where the frames are.
	indexBytes := len(makeBox("moov", c.rewrite(c.movie, 0)))
	return slices.Concat(start, makeBox("moov", c.rewrite(c.movie, uint32(len(start)+indexBytes+8))), makeBox("mdat", frames))
}

// rewrite returns the recorder's boxes with the clip's duration and tables.
func (c *clip) rewrite(data []byte, framesAt uint32) (out []byte) {
	movieScale := int64(binary.BigEndian.Uint32(find(c.movie, "mvhd")[timescaleAt:]))
	for b := range boxes(data) {
		body := slices.Clone(b.body)
		switch b.kind {
		case "mvex":
			continue
		case "trak", "mdia", "minf":
			body = c.rewrite(body, framesAt)
		case "stbl":
			body = append(makeBox("stsd", find(body, "stsd")), c.tables(framesAt)...)
		case "mvhd":
			binary.BigEndian.PutUint64(body[durationAt:], uint64(c.ticks()*movieScale/int64(c.timescale)))
		case "tkhd":
			binary.BigEndian.PutUint64(body[trackDurationAt:], uint64(c.ticks()*movieScale/int64(c.timescale)))
		case "mdhd":
			binary.BigEndian.PutUint64(body[durationAt:], uint64(c.ticks()))
		}
		out = append(out, makeBox(b.kind, body)...)
	}
	return out
}

// tables describe the frames as one chunk.
func (c *clip) tables(framesAt uint32) []byte {
	var times, keys, sizes []uint32
	for i, s := range c.samples {
		if times, sizes = append(times, 1, s.duration), append(sizes, uint32(len(s.data))); s.isKey {
			keys = append(keys, uint32(i+1))
		}
	}
	count := uint32(len(c.samples))
	return slices.Concat(
		makeBox("stts", numbers(0, count), numbers(times...)),
		makeBox("stss", numbers(0, uint32(len(keys))), numbers(keys...)),
		makeBox("stsc", numbers(0, 1, 1, count, 1)),
		makeBox("stsz", numbers(0, 0, count), numbers(sizes...)),
		makeBox("stco", numbers(0, 1, framesAt)),
	)
}
