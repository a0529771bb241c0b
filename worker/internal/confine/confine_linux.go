package confine

// mechanisms are in the order they must be applied: each needs calls that a later one forbids.
func mechanisms(memory uint64) []mechanism {
	return []mechanism{
		{name: "memory limit", apply: func() (string, error) { return limitMemory(memory) }},
		{name: "Landlock", apply: applyLandlock, isolates: true},
		{name: "core dump ban", apply: banCoreDumps},
		{name: "seccomp", apply: applySeccomp, isolates: true},
	}
}
