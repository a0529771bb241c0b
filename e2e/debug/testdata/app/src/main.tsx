import { useState } from 'react';
import { createRoot } from 'react-dom/client';
import { Form } from './Form';
import { Orders } from './Orders';
import { SignIn } from './SignIn';
import { Toolbar } from './Toolbar';
import './app.css';

function App() {
  const [isSignedIn, setSignedIn] = useState(document.cookie.includes('member='));
  return (
    <main>
      <h1>Shop</h1>
      {isSignedIn ? <><Toolbar /><Orders /><Form /></> : <SignIn onDone={() => setSignedIn(true)} />}
    </main>
  );
}

createRoot(document.getElementById('root')!).render(<App />);
