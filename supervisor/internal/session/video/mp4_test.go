package video

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// recorded lays frames out as the recorder does, two to a fragment. Each lasts 1000 ticks, and the first of a fragment is a key.
func recorded(frames ...string) []byte {
	header := func(kind string) []byte { return makeBox(kind, numbers(1<<24, 0, 0, 0, 0, 15000, 0, 0, 0)) }
	tables := makeBox("minf", makeBox("stbl", makeBox("stsd", []byte("av01"))))
	data := slices.Concat(makeBox("ftyp", []byte("isom")),
		makeBox("moov", header("mvhd"), makeBox("trak", header("tkhd"), makeBox("mdia", header("mdhd"), tables)), makeBox("mvex")))
	for some := range slices.Chunk(frames, 2) {
		var rows, content []byte
		for _, frame := range some {
			rows, content = append(rows, numbers(1000, uint32(len(frame)))...), append(content, frame...)
		}
		fragment := func(offset int) []byte {
			run := numbers(hasOffset|hasFirstFlags|hasDuration|hasSize, uint32(len(some)), uint32(offset), 0)
			return makeBox("moof", makeBox("traf", makeBox("tfhd", numbers(hasDefaultFlags, 1, isNoKey)), makeBox("trun", run, rows)))
		}
		data = slices.Concat(data, fragment(len(fragment(0))+8), makeBox("mdat", content))
	}
	return data
}

func TestFramesThatAreDroppedAreNotInTheFile(t *testing.T) {
	// The last frame begins at 4000.
	for ticks, want := range map[int64]string{1: "AABBCCDD", 1000: "AABBCC", 1500: "AABBCC", 3999: "AA", 4000: "", 9000: ""} {
		c, err := parse(recorded("AA", "BB", "CC", "DD", "EE"))
		if err != nil {
			t.Fatal(err)
		}
		c.dropEnd(ticks)
		file := c.file()
		at := binary.BigEndian.Uint32(find(file, "moov", "trak", "mdia", "minf", "stbl", "stco")[8:])
		if got := string(file[at:]); got != want || c.ticks() != max(0, 4000-ticks) || bytes.Contains(file, []byte("EE")) {
			t.Errorf("without the last %d ticks: %q in %d ticks, want %q", ticks, got, c.ticks(), want)
		}
	}
}

func TestOnlyKeyFramesAreListedAsSuch(t *testing.T) {
	c, _ := parse(recorded("A", "B", "C", "D"))
	if got := find(c.file(), "moov", "trak", "mdia", "minf", "stbl", "stss"); !bytes.Equal(got, numbers(0, 2, 1, 3)) {
		t.Errorf("got %x", got)
	}
}

func TestADamagedRecordingIsRefusedOrReadInPart(t *testing.T) {
	whole := recorded("AA", "BB", "CC", "DD", "EE")
	rapid.Check(t, func(t *rapid.T) {
		data := slices.Clone(whole[:rapid.IntRange(1, len(whole)).Draw(t, "length")])
		if c, err := parse(data); err != nil || len(c.samples) > 5 {
			t.Fatalf("one that is only cut short gave %d frames, %v", len(c.samples), err)
		}
		data[rapid.IntRange(0, len(data)-1).Draw(t, "place")] = rapid.Byte().Draw(t, "byte")
		if c, err := parse(data); err == nil && len(c.samples) > 0 && find(c.file(), "mdat") == nil {
			t.Fatal("its file has no frames")
		}
	})
}
