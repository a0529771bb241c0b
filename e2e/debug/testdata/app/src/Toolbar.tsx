import { query } from './api';
import { rebuildIndex, total } from './cart';

export function Toolbar() {
  async function loadPoints() {
    await query('{ me { pointz } }');
  }
  function followPrices() {
    const socket = new WebSocket('/api/prices');
    socket.onopen = () => socket.send('subscribe');
  }
  return (
    <nav>
      <button onClick={() => total(JSON.parse('{}'))}>Checkout</button>
      <button onClick={loadPoints}>Points</button>
      <button onClick={followPrices}>Follow prices</button>
      <button onClick={rebuildIndex}>Reindex</button>
      <button className="icon"><svg width="16" height="16"><circle cx="8" cy="8" r="6" /></svg></button>
    </nav>
  );
}
