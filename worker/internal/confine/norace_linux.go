//go:build !race

package confine

const shadowFactor = 1

func raceCalls() []uint32 { return nil }
