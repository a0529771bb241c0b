import { useEffect, useState } from 'react';

export function Orders() {
  const [text, setText] = useState('');
  async function load() {
    setText('Loading orders');
    try {
      const response = await fetch('/api/orders');
      setText(response.ok ? (await response.json()).join(', ') : 'Orders are unavailable');
    } catch {
      setText('You are offline');
    }
  }
  useEffect(() => void load(), []);
  return (
    <section>
      <p className="orders">{text}</p>
      <button onClick={load}>Refresh</button>
    </section>
  );
}
