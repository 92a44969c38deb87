// Numbers as the page writes them.
import type { Hex } from './protocol.ts';

const grouping = new Intl.NumberFormat('en');

export function count(number: number): string {
  return grouping.format(number);
}

export function digits(value: Hex): string {
  return value.slice('0x'.length);
}

export function offsetBy(address: Hex, offset: number): Hex {
  return `0x${BigInt.asUintN(64, BigInt(address) + BigInt(offset)).toString(16)}`;
}

export function distance(from: Hex, to: Hex): number {
  return Number(BigInt(to) - BigInt(from));
}

/** Joins the class names that apply. */
export function classes(...names: (string | false | null | undefined)[]): string {
  return names.filter(Boolean).join(' ');
}
