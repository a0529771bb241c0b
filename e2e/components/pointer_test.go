//go:build components

package components_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// sortableTasks has rows that are slow to draw, and more of them than the viewport holds.
const sortableTasks = `
	import { useState } from 'react';
	import { createRoot } from 'react-dom/client';
	import { closestCenter, DndContext, PointerSensor, useSensor, useSensors } from '@dnd-kit/core';
	import { arrayMove, SortableContext, useSortable, verticalListSortingStrategy } from '@dnd-kit/sortable';
	function Row({ id }) {
		const { attributes, listeners, setNodeRef, transform, transition } = useSortable({ id });
		for (const end = performance.now() + 1; performance.now() < end;);
		const style = { height: 70, border: '1px solid', transition, transform: transform ? 'translateY(' + transform.y + 'px)' : undefined };
		return <div ref={setNodeRef} style={style} {...attributes} {...listeners}>{id}</div>;
	}
	function App() {
		const [ids, setIds] = useState([...'ABCDEFGHIJKL'].map(letter => 'Task ' + letter));
		const sensors = useSensors(useSensor(PointerSensor, { activationConstraint: window.constraint }));
		const end = ({ active, over }) => {
			const next = arrayMove(ids, ids.indexOf(active.id), ids.indexOf(over.id));
			saw(next.map(id => id.at(-1)).join(''));
			setIds(next);
		};
		return <DndContext sensors={sensors} collisionDetection={closestCenter} onDragEnd={end}>
			<SortableContext items={ids} strategy={verticalListSortingStrategy}>{ids.map(id => <Row key={id} id={id} />)}</SortableContext>
		</DndContext>;
	}
	createRoot(document.getElementById('root')).render(<App />);`

func TestComponentDndKitDropsOnTheRowThatWasNamed(t *testing.T) {
	t.Parallel()
	for name, sensor := range map[string]struct {
		constraint string
		holdMS     int
	}{"after a distance": {"{distance: 5}", 0}, "after a delay": {"{delay: 250, tolerance: 5}", 400}} {
		t.Run(name, func(t *testing.T) {
			s, c, _ := showComponent(t, `<div id=root></div><script>constraint = `+sensor.constraint+`</script>`, sortableTasks)
			order, random := strings.Split("ABCDEFGHIJKL", ""), rand.New(rand.NewPCG(1, 2))
			for range 20 {
				places := random.Perm(len(order))
				from, to := places[0], places[1]
				moved := order[from]
				c.Act(Obj{"type": "drag", "target": "Task " + moved, "to": "Task " + order[to], "hold_ms": sensor.holdMS}).
					OK().Has(fmt.Sprintf(`moved "Task %s"`, moved))
				order = slices.Insert(slices.Delete(order, from, from+1), to, moved)
				s.Saw(strings.Join(order, ""))
			}
		})
	}
}

func TestComponentRadixMenuLeavesItsRowUnopened(t *testing.T) {
	t.Parallel()
	s, c, _ := showComponent(t, `<div id=root></div>`, `
		import { createRoot } from 'react-dom/client';
		import { DropdownMenu as Menu } from 'radix-ui';
		const Row = ({ id }) => <tr style={{ cursor: 'pointer' }} onClick={() => saw('opened ' + id)}><td>{id}</td><td>
			<Menu.Root><Menu.Trigger>Actions</Menu.Trigger><Menu.Portal><Menu.Content onClick={e => e.stopPropagation()}>
				<Menu.Item onSelect={() => saw('archived ' + id)}>Archive</Menu.Item>
			</Menu.Content></Menu.Portal></Menu.Root></td></tr>;
		createRoot(document.getElementById('root')).render(<table><tbody><Row id="INV-1" /><Row id="INV-2" /></tbody></table>);`)
	c.Act(Click("Actions in INV-2")).OK().Has("Archive").Lacks("no click")
	s.Saw()
	c.Act(Click("Archive"), Click("INV-1")).OK()
	s.Saw("archived INV-2", "opened INV-1")
}
