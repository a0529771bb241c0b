//go:build components

package components_test

import (
	"encoding/json"
	"fmt"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// kitCase is an action, and what the app's state then holds under the key.
type kitCase struct {
	key    string
	action Obj
	want   string
	code   string // of the failure, if it must fail
}

// driveKit renders the fields, which get s, the state, and set(key), which makes a setter. Each case is judged by that state.
func driveKit(t *testing.T, imports, initial, fields string, cases []kitCase) {
	t.Helper()
	s, c, _ := showComponent(t, `<div id=root></div>`, imports+`
		import { useState } from 'react';
		import { createRoot } from 'react-dom/client';
		const fruits = ['Apple', 'Pear', 'Pear tart', 'Plum'], many = Array.from({ length: 200 }, (_, n) => 'Item ' + n);
		function App() {
			const [s, setState] = useState(`+initial+`);
			const set = key => value => setState(before => ({ ...before, [key]: value }));
			const report = () => saw(JSON.stringify({ ...s, open: document.querySelectorAll('[aria-expanded=true]').length }));
			return <><button onClick={report}>Report</button>
				<div style={{ display: 'grid', gridTemplateColumns: '300px 300px 300px', gap: 30, margin: 30 }}>`+fields+`</div></>;
		}
		createRoot(document.getElementById('root')).render(<App />);`)
	for _, test := range cases {
		Subtest(t, c, s, test.key, func(t *testing.T) {
			if r := c.Act(test.action); test.code == "" {
				r.OK()
			} else {
				r.Fails(test.code)
			}
			c.Act(Click("Report")).OK()
			var state map[string]any
			if err := json.Unmarshal([]byte(s.Take()[0]), &state); err != nil {
				t.Fatal(err)
			}
			if got := fmt.Sprint(state[test.key]); got != test.want || state["open"] != 0.0 {
				t.Errorf("the app has %s, with %v lists open; want %s, with none", got, state["open"], test.want)
			}
		})
	}
}

func switchToDark() Obj { return Obj{"type": "check", "target": "Dark"} }

func TestComponentMUI(t *testing.T) {
	t.Parallel()
	driveKit(t, `
		import Autocomplete from '@mui/material/Autocomplete';
		import FormControlLabel from '@mui/material/FormControlLabel';
		import MenuItem from '@mui/material/MenuItem';
		import Slider from '@mui/material/Slider';
		import Switch from '@mui/material/Switch';
		import TextField from '@mui/material/TextField';
		import { AdapterDayjs } from '@mui/x-date-pickers/AdapterDayjs';
		import { DateField } from '@mui/x-date-pickers/DateField';
		import { DateTimeField } from '@mui/x-date-pickers/DateTimeField';
		import { LocalizationProvider } from '@mui/x-date-pickers/LocalizationProvider';`,
		`{ fruit: '', extras: ['Apple'], city: 'Apple', tags: ['Apple', 'Plum'], volume: 30, price: [20, 40] }`, `
		<TextField select label="Fruit" value={s.fruit} onChange={e => set('fruit')(e.target.value)}>
			{fruits.map(f => <MenuItem key={f} value={f}>{f}</MenuItem>)}</TextField>
		<TextField select label="Extras" slotProps={{ select: { multiple: true } }}
			value={s.extras} onChange={e => set('extras')(e.target.value)}>
			{fruits.map(f => <MenuItem key={f} value={f}>{f}</MenuItem>)}</TextField>
		<Autocomplete options={fruits} value={s.city} onChange={(_, v) => set('city')(v)} renderInput={p => <TextField {...p} label="City" />} />
		<Autocomplete multiple options={fruits} value={s.tags} onChange={(_, v) => set('tags')(v)}
			renderInput={p => <TextField {...p} label="Tags" />} />
		<Slider aria-label="Volume" defaultValue={30} onChangeCommitted={(_, v) => set('volume')(v)} />
		<Slider getAriaLabel={n => ['Least', 'Most'][n]} disableSwap value={s.price} onChange={(_, v) => set('price')(v)} />
		<FormControlLabel label="Dark" control={<Switch onChange={(_, v) => set('dark')(v)} />} />
		<LocalizationProvider dateAdapter={AdapterDayjs}>
			<DateField label="Start" onChange={v => set('start')(v?.format('YYYY-MM-DD') ?? 'none')} />
			<DateTimeField label="Alarm" onChange={v => set('alarm')(v?.format('YYYY-MM-DD HH:mm'))} />
		</LocalizationProvider>`, []kitCase{
			{key: "fruit", action: Choose("Fruit*", "Pear"), want: "Pear"},
			{key: "extras", action: Choose("Extras*", "Pear", "Plum"), want: "[Pear Plum]"},
			{key: "city", action: Choose("City", "Pear"), want: "Pear"},
			{key: "city", action: Choose("City", "Quince"), want: "Pear", code: "NOT_FOUND"},
			{key: "tags", action: Choose("Tags", "Plum", "Pear"), want: "[Plum Pear]"},
			{key: "volume", action: Fill("Volume", "85"), want: "85"},
			{key: "price", action: Fill("Most", "47"), want: "[20 47]"},
			{key: "price", action: Fill("Least", "60"), want: "[20 47]", code: "ACTION_FAILED"},
			{key: "dark", action: switchToDark(), want: "true"},
			{key: "start", action: Fill("Start", "02/11/2027"), want: "2027-02-11"},
			{key: "start", action: Fill("Start", "2030-12-31"), want: "2030-12-31"},
			{key: "start", action: Fill("Start", ""), want: "none"},
			{key: "alarm", action: Fill("Alarm", "2030-01-02T15:04"), want: "2030-01-02 15:04"},
		})
}

func TestComponentAntDesign(t *testing.T) {
	t.Parallel()
	driveKit(t, `
		import { Cascader, Input, Select, Slider, Switch } from 'antd';
		const options = labels => labels.map((label, value) => ({ label, value }));
		const place = (value, ...children) => ({ value, label: value, children });
		const places = [place('Spain', place('Madrid')), place('USA', place('Georgia', place('Albany')), place('New York', place('Albany'),
			place('New York')))];`,
		`{ extras: [0, 3], folded: [0, 1] }`, `
		<Select aria-label="Fruit" options={options(fruits)} onChange={set('fruit')} />
		<Select aria-label="Extras" mode="multiple" options={options(fruits)} value={s.extras} onChange={set('extras')} />
		<Select aria-label="Folded" mode="multiple" maxTagCount={1} options={options(fruits)} value={s.folded} onChange={set('folded')} />
		<Select aria-label="Long" options={options(many)} onChange={set('long')} />
		<Select aria-label="Searched" showSearch={{ optionFilterProp: 'label' }} options={options(many)} onChange={set('searched')} />
		<Cascader aria-label="Place" options={places} onChange={set('place')} />
		<Slider ariaLabelForHandle="Volume" defaultValue={30} onChangeComplete={set('volume')} />
		<Slider range ariaLabelForHandle={['Least', 'Most']} defaultValue={[20, 40]} onChangeComplete={set('price')} />
		<Input.OTP aria-label="Code" onChange={set('code')} />
		<Switch aria-label="Dark" onChange={set('dark')} />`, []kitCase{
			{key: "fruit", action: Choose("Fruit", "Pear"), want: "1"},
			{key: "fruit", action: Choose("Fruit", "Quince"), want: "1", code: "NOT_FOUND"},
			{key: "extras", action: Choose("Extras", "Plum", "Pear"), want: "[3 1]"},
			{key: "folded", action: Choose("Folded", "Pear tart", "Plum"), want: "[2 3]"},
			{key: "long", action: Choose("Long", "Item 43"), want: "43"},
			{key: "long", action: Choose("Long", "Item 44"), want: "44"},
			{key: "searched", action: Choose("Searched", "Item 170"), want: "170"},
			{key: "place", action: Choose("Place", "USA", "New York", "New York"), want: "[USA New York New York]"},
			{key: "place", action: Choose("Place", "USA", "Georgia", "Albany"), want: "[USA Georgia Albany]"},
			{key: "place", action: Choose("Place", "USA", "New York"), want: "[USA Georgia Albany]", code: "ACTION_FAILED"},
			{key: "volume", action: Fill("Volume", "85"), want: "85"},
			{key: "price", action: Fill("Least", "17"), want: "[17 40]"},
			{key: "code", action: Fill("Code", "482913"), want: "482913"},
			{key: "dark", action: switchToDark(), want: "true"},
		})
}

// The picker commits typed text a frame after it loses the focus.
func TestComponentAntDesignDateIsSavedByTheNextClick(t *testing.T) {
	t.Parallel()
	s, c, _ := showComponent(t, `<div id=root></div>`, `
		import { DatePicker } from 'antd';
		import { useState } from 'react';
		import { createRoot } from 'react-dom/client';
		function App() {
			const [day, setDay] = useState('none');
			return <><button onClick={() => saw(day)}>Save</button><DatePicker aria-label="Start" onChange={(_, text) => setDay(text)} /></>;
		}
		createRoot(document.getElementById('root')).render(<App />);`)
	for _, day := range []string{"2030-12-31", "2031-01-15", "2029-06-01"} {
		c.Act(Fill("Start", day), Click("Save")).OK()
		s.Saw(day)
	}
}

func TestComponentRadix(t *testing.T) {
	t.Parallel()
	driveKit(t, `
		import { DropdownMenu as Menu, Select, Slider, Switch, unstable_OneTimePasswordField as Code } from 'radix-ui';
		const popup = { background: '#eee', minWidth: 150 };`,
		`{ columns: ['Apple'] }`, `
		<Select.Root onValueChange={set('fruit')}><Select.Trigger aria-label="Fruit"><Select.Value placeholder="Pick" /></Select.Trigger>
			<Select.Portal><Select.Content style={popup}><Select.Viewport>
				{[...fruits, ...many.slice(0, 60)].map(f => <Select.Item key={f} value={f}><Select.ItemText>{f}</Select.ItemText></Select.Item>)}
			</Select.Viewport></Select.Content></Select.Portal></Select.Root>
		<Slider.Root aria-label="Volume" defaultValue={[30]} onValueCommit={set('volume')} style={{ position: 'relative', display: 'flex' }}>
			<Slider.Track style={{ flexGrow: 1, height: 20 }} /><Slider.Thumb style={{ display: 'block', width: 20, height: 20 }} /></Slider.Root>
		<Switch.Root aria-label="Dark" onCheckedChange={set('dark')} />
		<Code.Root aria-label="Code" onValueChange={set('code')}>
			{[1, 2, 3, 4, 5, 6].map(n => <Code.Input key={n} style={{ width: 24 }} />)}</Code.Root>
		<Menu.Root><Menu.Trigger>Columns</Menu.Trigger><Menu.Portal><Menu.Content style={popup}>
			{fruits.map(f => <Menu.CheckboxItem key={f} checked={s.columns.includes(f)}
				onCheckedChange={on => set('columns')(on ? [...s.columns, f] : s.columns.filter(other => other !== f))}>{f}</Menu.CheckboxItem>)}
		</Menu.Content></Menu.Portal></Menu.Root>
		<Menu.Root><Menu.Trigger>Actions</Menu.Trigger><Menu.Portal><Menu.Content style={popup}>
			<Menu.Item onSelect={() => set('did')('copy')}>Copy</Menu.Item>
			<Menu.Sub><Menu.SubTrigger>Share</Menu.SubTrigger><Menu.Portal><Menu.SubContent style={popup}>
				<Menu.Item onSelect={() => set('did')('share a copy')}>Copy</Menu.Item></Menu.SubContent></Menu.Portal></Menu.Sub>
		</Menu.Content></Menu.Portal></Menu.Root>`, []kitCase{
			{key: "fruit", action: Choose("Fruit", "Pear"), want: "Pear"},
			{key: "fruit", action: Choose("Fruit", "Item 55"), want: "Item 55"},
			{key: "volume", action: Fill("Volume", "85"), want: "[85]"},
			{key: "dark", action: switchToDark(), want: "true"},
			{key: "code", action: Fill("Character 1 of 6", "482913"), want: "482913"},
			{key: "code", action: Fill("Code", "135790"), want: "135790"},
			{key: "columns", action: Choose("Columns", "Pear", "Plum"), want: "[Pear Plum]"},
			{key: "did", action: Choose("Actions", "Share", "Copy"), want: "share a copy"},
			{key: "did", action: Choose("Actions", "Share"), want: "share a copy", code: "ACTION_FAILED"},
		})
}

func TestComponentHeadlessUI(t *testing.T) {
	t.Parallel()
	driveKit(t, `
		import * as UI from '@headlessui/react';
		const popup = { anchor: 'bottom', style: { background: '#eee', width: 150, height: 200 } };`,
		`{ fruit: 'Apple', extras: ['Apple'], item: null, query: '' }`, `
		<UI.Field><UI.Label>Fruit</UI.Label><UI.Listbox value={s.fruit} onChange={set('fruit')}><UI.ListboxButton>{s.fruit}</UI.ListboxButton>
			<UI.ListboxOptions {...popup}>{fruits.map(f => <UI.ListboxOption key={f} value={f}>{f}</UI.ListboxOption>)}</UI.ListboxOptions>
		</UI.Listbox></UI.Field>
		<UI.Listbox multiple value={s.extras} onChange={set('extras')}><UI.ListboxButton>Extras</UI.ListboxButton>
			<UI.ListboxOptions {...popup}>{fruits.map(f => <UI.ListboxOption key={f} value={f}>{f}</UI.ListboxOption>)}</UI.ListboxOptions>
		</UI.Listbox>
		<UI.Combobox value={s.item} onChange={set('item')} virtual={{ options: many.filter(item => item.includes(s.query)) }}>
			<UI.ComboboxInput aria-label="Item" onChange={e => set('query')(e.target.value)} />
			<UI.ComboboxOptions {...popup}>{({ option }) => <UI.ComboboxOption value={option}>{option}</UI.ComboboxOption>}</UI.ComboboxOptions>
		</UI.Combobox>
		<UI.Switch aria-label="Dark" onChange={set('dark')} />
		<UI.Menu><UI.MenuButton>Actions</UI.MenuButton><UI.MenuItems {...popup}>
			<UI.MenuItem><button onClick={() => set('did')('copy')}>Copy</button></UI.MenuItem></UI.MenuItems></UI.Menu>`, []kitCase{
			{key: "fruit", action: Choose("Fruit*", "Pear"), want: "Pear"},
			{key: "extras", action: Choose("Extras", "Pear", "Plum"), want: "[Pear Plum]"},
			{key: "item", action: Choose("Item", "Item 170"), want: "Item 170"},
			{key: "dark", action: switchToDark(), want: "true"},
			{key: "did", action: Choose("Actions", "Copy"), want: "copy"},
		})
}
