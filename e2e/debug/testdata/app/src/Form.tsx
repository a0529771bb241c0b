import type { FormEvent } from 'react';

export function Form() {
  async function submit(event: FormEvent) {
    event.preventDefault();
    const response = await fetch('/api/tickets', { method: 'POST' });
    await response.json();
  }
  return <form onSubmit={submit}><button>Send ticket</button></form>;
}
